import { describeError } from '#libs/platform/log';
import { readEvents, type Request, type Response } from '#libs/mcp';
import type { HttpResponse } from './endpoint.js';
import { idKey, parseMessage, type Relayed } from './messages.js';
import { MAX_MESSAGE_BYTES } from './stdio.js';

export type Deliver = (message: Relayed) => Promise<void>;
export type StreamPosition = Parameters<typeof readEvents>[2];

export const isEventStream = ({ headers }: HttpResponse): boolean =>
  /^text\/event-stream/i.test(String(headers['content-type']));

/** Reading a body to its end lets the connection be used again. */
export function discard({ body }: HttpResponse): void {
  body.dump({ limit: 65_536, signal: AbortSignal.timeout(1000) }).catch(() => undefined);
}

async function readWhole(body: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) throw new Error('it is over the size limit');
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks, size));
}

export async function* messagesOf(
  response: HttpResponse,
  position: StreamPosition = {},
): AsyncGenerator<Relayed> {
  const body = response.body.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>;
  try {
    if (isEventStream(response)) {
      for await (const { event = 'message', data } of readEvents(
        body,
        { maxBytes: MAX_MESSAGE_BYTES },
        position,
      ))
        if (event === 'message') yield parseMessage(data);
    } else {
      const text = await readWhole(body);
      if (text.trim()) yield parseMessage(text);
    }
  } catch (cause) {
    const why = cause instanceof SyntaxError ? 'it is not JSON' : describeError(cause);
    throw new Error(`the reply could not be read (${why})`, { cause });
  } finally {
    discard(response);
  }
}

function describeStatus({ statusCode }: HttpResponse): string {
  const hint =
    statusCode < 400
      ? '; redirects are not followed'
      : statusCode === 401
        ? '; check GATEHOUSE_API_KEY'
        : '';
  return `the server answered HTTP ${statusCode}${hint}`;
}

/** The JSON-RPC error that comes with a failing status. Without one, this throws the status. */
async function readRejection(response: HttpResponse): Promise<Relayed<Response>> {
  try {
    for await (const message of messagesOf(response))
      if (message.kind === 'response' && typeof message.error?.message === 'string') return message;
  } catch {
    // A load balancer's error page says no more than its status.
  }
  throw new Error(describeStatus(response));
}

/** A request that is refused before it is parsed gets an error without an id. */
function addressedTo({ id }: Request, answer: Relayed<Response>): Relayed<Response> {
  return answer.id === id ? answer : { ...answer, id, text: answer.raw.with({ id }).toString() };
}

/** Delivers what comes before the answer, and returns the answer. */
export async function readAnswer(
  response: HttpResponse,
  request: Request,
  deliver: Deliver,
): Promise<Relayed<Response>> {
  if (response.statusCode >= 300) return addressedTo(request, await readRejection(response));
  for await (const message of messagesOf(response)) {
    if (
      message.kind === 'response' &&
      (message.id === 'null' || idKey(message.id) === idKey(request.id))
    )
      return addressedTo(request, message);
    await deliver(message);
  }
  throw new Error('the reply ended without an answer');
}

/** For notifications and responses, which get only a status. */
export async function expectAccepted(response: HttpResponse): Promise<void> {
  if (response.statusCode < 300) return discard(response);
  throw new Error(String((await readRejection(response)).error?.message));
}
