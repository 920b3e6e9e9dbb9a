import { destination, pino, type DestinationStream, type Logger } from 'pino';
import { describeError, loggableError, loggableText } from './loggable.js';

export { describeError, loggableError, loggableText, type Logger };

/** JSON lines on stderr. Give an error as `err`, or its text through `loggableText`. */
export function createLogger(name: string, level: string): Logger {
  const serializers = { err: loggableError };
  return pino({ name, level, serializers }, stderr());
}

/** Drops the lines that cannot be written, as to a file on a full disk, where pino would throw and keep them. */
function stderr(): DestinationStream {
  const open = (): DestinationStream =>
    destination({ dest: 2, sync: true }).on('error', () => (stream = open()));
  let stream = open();
  return { write: (line) => stream.write(line) };
}

/** Logs a lasting fault once in a while, and not once for each request that meets it. */
export function throttledLogger(log: Logger, message: string): (error: unknown) => void {
  let quietUntil = 0;
  return (error) => {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + 10_000;
    log.error({ cause: loggableText(error) }, message);
  };
}
