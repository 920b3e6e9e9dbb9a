import { StartupError } from '#libs/platform/config';
import { decodeUtf8 } from '#libs/base/json';
import { errorText, InvalidMessage, RPC_ERROR } from '#libs/mcp';
import { Endpoint } from './endpoint.js';
import { idOfInvalidRequest, parseMessage } from './messages.js';
import { Relay } from './relay.js';
import { LineWriter, readLines } from './stdio.js';

/**
 * Relays between stdio and Streamable HTTP at `url`. It resolves when the session has been ended;
 * the caller must then exit, as stdin may still be open.
 */
export async function connect(url: string): Promise<void> {
  const endpoint = new Endpoint(readUrl(url), readKey());
  const output = new LineWriter(process.stdout);
  const relay = new Relay(endpoint, output);

  const interrupted = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
    process.stdout.on('error', resolve);
  });
  try {
    await Promise.race([relayInput(relay, output), interrupted]);
  } finally {
    await relay.close();
  }
}

function readUrl(text: string): URL {
  const url = URL.parse(text);
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new StartupError('The URL must start with http:// or https://.');
}

function readKey(): string {
  const key = process.env.GATEHOUSE_API_KEY?.trim();
  if (!key) throw new StartupError("GATEHOUSE_API_KEY must be set to the agent's key.");
  return key;
}

async function relayInput(relay: Relay, output: LineWriter): Promise<void> {
  for await (const line of readLines(process.stdin)) {
    const refusal = relayLine(relay, line);
    if (refusal) await output.write(refusal);
    await relay.hasRoom();
  }
  await relay.drain();
}

/** Returns the error to answer with, if the line is no message. */
function relayLine(relay: Relay, line: Buffer | undefined): string | undefined {
  const refusal = (code: number, reason: string, id?: string): string =>
    errorText(id, { code, message: `gatehouse connect: ${reason}` });
  if (!line) return refusal(RPC_ERROR.invalidRequest, 'the line is over the size limit');

  let text = '';
  try {
    text = decodeUtf8(line).trim();
    if (text) relay.accept(parseMessage(text));
    return undefined;
  } catch (error) {
    return error instanceof InvalidMessage
      ? refusal(RPC_ERROR.invalidRequest, error.message, idOfInvalidRequest(text))
      : refusal(RPC_ERROR.parse, 'the line is not JSON in UTF-8');
  }
}
