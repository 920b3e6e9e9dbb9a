import { clip, rawElements, RawObject } from '#libs/base/json';
import { describeSize } from '#libs/base/units';
import { ServerFailure } from '../failure.js';
import { RPC_ERROR } from '../protocol/message.js';
import type { CallOptions, ServerConnection } from './server-connection.js';

const MAX_LIST_ITEMS = 10_000;
const MAX_LIST_BYTES = 64 * 2 ** 20;

/** Follows a list's cursors to its end, and gives each item as the server wrote it. */
export async function listAll(
  connection: ServerConnection,
  method: string,
  field: string,
  options: Omit<CallOptions, 'repeatable'>,
): Promise<string[]> {
  const items: string[] = [];
  const cursors = new Set<string | undefined>();
  const deadline = performance.now() + options.timeoutMs;
  let bytes = 0;
  for (let cursor: string | undefined; !cursors.has(cursor) && cursors.size <= MAX_LIST_ITEMS;) {
    if (performance.now() > deadline)
      throw new ServerFailure(
        'not_run',
        `its ${method} did not end within ${options.timeoutMs / 1000} s`,
      );
    cursors.add(cursor);
    const { result, error, raw } = await connection.request(
      method,
      RawObject.EMPTY.with({ cursor }),
      {
        ...options,
        repeatable: true,
      },
    );
    if (error?.code === RPC_ERROR.methodNotFound) return items;
    if (!result)
      throw new ServerFailure('not_run', `it refused ${method}: ${clip(String(error?.message))}`);

    const page = raw.object('result').get(field);
    bytes += Buffer.byteLength(page ?? '');
    for (const item of rawElements(page)) items.push(item);
    if (items.length > MAX_LIST_ITEMS || bytes > MAX_LIST_BYTES) {
      const limit = `${MAX_LIST_ITEMS} items or ${describeSize(MAX_LIST_BYTES)}`;
      const failure = new ServerFailure('not_run', `its ${method} is over the limit of ${limit}`);
      // The combined URL leaves the list out in silence, so this is where an admin learns why.
      connection.blame(failure);
      throw failure;
    }
    if (typeof result.nextCursor !== 'string' || result.nextCursor === '') return items;
    cursor = JSON.stringify(result.nextCursor);
  }
  throw new ServerFailure('not_run', `its ${method} has cursors that never end`);
}
