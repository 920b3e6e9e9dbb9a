import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, Input } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Period } from '../commands/declare.js';
import { CHAIN_EXIT } from '../terminal/exit.js';
import { note, print, show } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { showList, streamedRow } from '../terminal/table.js';
import { counted, safeJson } from '../terminal/text.js';
import { callLines, eventColumns, type Event } from './event-text.js';
import { withFirst, type Limited } from './first.js';
import { actorId, namesFor, subjectName } from './names.js';
import { finished, retryDuringOutage } from './waiting.js';

type Filter = Pick<Input<'GET /audit/events'>, 'type' | 'caller' | 'tool' | 'decision' | 'session'>;

const POLL_MS = 1000;
const RENAMING = /^(agent|member)\.(created|updated)$/;
/** Rows that are yet to come cannot be measured. */
const TAIL_WIDTHS = [20, 18, 8, 20, 36];

async function filterOf(
  client: Client,
  { type, caller, tool, decision, session }: Filter,
): Promise<Filter> {
  return {
    type,
    tool: tool && subjectName(tool),
    decision,
    session,
    caller: caller && (await actorId(client, caller)),
  };
}

export async function search(
  options: Period & Filter & Limited & { oldestFirst?: boolean },
): Promise<void> {
  const client = await signedIn(options);
  const [filter, nameOf] = await Promise.all([
    filterOf(client, options),
    namesFor(client, options),
  ]);
  const { from, to, oldestFirst } = options;
  const hint = filter.tool?.includes('/') === false ? ' Write a tool as server/tool.' : '';
  await withFirst(
    options,
    (page) =>
      client.items('GET /audit/events', {
        ...filter,
        ...page,
        from,
        to,
        order: oldestFirst ? 'asc' : 'desc',
      }),
    (events) => showList(options, events, eventColumns(nameOf), `No event matches.${hint}`),
  );
}

export async function tail(options: Common & Filter & Limited): Promise<void> {
  const client = await signedIn(options);
  const [filter, nameOf] = await Promise.all([
    filterOf(client, options),
    namesFor(client, options),
  ]);
  let cells = Object.values(eventColumns(nameOf));
  const lineOf = (event: Event): string =>
    options.json
      ? safeJson(event)
      : streamedRow(
          cells.map((cell) => cell(event)),
          TAIL_WIDTHS,
        );

  // Records are numbered in the order of their commits, so a cursor misses none.
  let last = 0;
  const latest: Event[] = [];
  const page = Math.min(options.limit + 1, 1000);
  for await (const event of client.items('GET /audit/events', {
    ...filter,
    order: 'desc',
    limit: page,
  })) {
    last ||= event.seq;
    if (latest.length === options.limit) break;
    latest.push(event);
  }
  print(latest.reverse().map(lineOf));
  if (process.stderr.isTTY) note('Waiting for events. Ctrl-C ends.');

  for (;;) {
    const { items, nextCursor } = await retryDuringOutage(
      () => client.call('GET /audit/events', { ...filter, cursor: String(last), limit: 1000 }),
      () => options.json || note('Gatehouse is unavailable. Trying again for a minute.'),
    );
    if (items.some(({ type }) => RENAMING.test(type)))
      cells = Object.values(eventColumns(await retryDuringOutage(() => namesFor(client, options))));
    print(items.map(lineOf));
    last = items.at(-1)?.seq ?? last;
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    if (!nextCursor) await sleep(POLL_MS);
  }
}

export async function describe(callId: string, options: Common): Promise<void> {
  const client = await signedIn(options);
  const [story, nameOf] = await Promise.all([
    client.call('GET /audit/calls/{callId}', { callId }),
    namesFor(client, options),
  ]);
  show(options, story, callLines(story, nameOf));
}

export async function verify(options: Common): Promise<void> {
  const client = await signedIn(options);
  const started = await client.call('POST /audit/verifications');
  const run = await withProgress(options, 'Verifying the chain', () =>
    finished(started, () => client.call('GET /audit/verifications/{id}', { id: started.id })),
  );
  const { status, records, firstBadSeq, reason } = run;
  if (status !== 'running') process.exitCode = CHAIN_EXIT[status];
  const where = firstBadSeq === null ? '' : ` at record ${firstBadSeq}`;
  const facts = [status !== 'broken' && counted(records ?? 0, 'record'), reason].filter(Boolean);
  show(options, run, `${status}${where}: ${facts.join('; ')}`);
}
