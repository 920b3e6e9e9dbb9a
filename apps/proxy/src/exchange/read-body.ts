import type { IncomingMessage } from 'node:http';
import type { Overloaded } from '#libs/platform/inbound';
import { describeSize } from '#libs/base/units';
import { fault, type BodyFault } from '../threads/body-fault.js';
import type { Slot } from './concurrency-limiter.js';

const CUT_SHORT = fault('malformed_json', 'the body did not arrive whole');
const TOO_SLOW = fault(
  'request_timeout',
  'the body arrived too slowly: it has 10 s, and a second for each 8 KiB',
);

/** A declared length is judged before a byte is read. What is left of a refused body is thrown away. */
export function readBody(
  request: IncomingMessage,
  maxBytes: number,
  slot: Slot | undefined,
): Promise<Buffer | BodyFault | Overloaded> {
  const objectionTo = (bytes: number): BodyFault | Overloaded | undefined =>
    bytes > maxBytes
      ? fault('body_too_large', `the body is over the size limit of ${describeSize(maxBytes)}`)
      : slot?.growTo(bytes);

  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const giveUp = (cause: BodyFault | Overloaded): void => {
      request.off('data', take).resume();
      chunks.length = 0;
      resolve(cause);
    };
    const take = (chunk: Buffer): void => {
      const objection = objectionTo((size += chunk.length));
      if (objection) giveUp(objection);
      else chunks.push(chunk);
    };

    const objection = request.destroyed
      ? CUT_SHORT
      : objectionTo(Number(request.headers['content-length'] ?? 0));
    if (objection) return giveUp(objection);
    request
      .on('data', take)
      .on('end', () => resolve(Buffer.concat(chunks.splice(0))))
      .on('close', () => resolve(CUT_SHORT))
      .on('timeout', () => giveUp(TOO_SLOW));
  });
}
