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
import { auditIds, auditNamesFor, subjectName } from './names.js';
import { finished, retryDuringOutage } from './waiting.js';

type Filter = Pick<Input<'GET /audit/events'>, 'type' | 'caller' | 'tool' | 'decision' | 'session'>;

const POLL_MS = 1000;
const RENAMING = /^(agent|member)\.(created|updated)$/;
/** Rows that are yet to come cannot be measured. */
const TAIL_WIDTHS = [20, 18, 8, 20, 36];

/** One for each id of the caller, since the API searches by one. */
async function filtersOf(
  client: Client,
  { type, caller, tool, decision, session }: Filter,
): Promise<Filter[]> {
  const filter = { type, tool: tool && subjectName(tool), decision, session };
  if (!caller) return [filter];
  return (await auditIds(client, caller)).map((id) => ({ ...filter, caller: id }));
}

const bySeq = (one: Event, other: Event): number => one.seq - other.seq;

/** Each of the lists must be in this order already. */
async function* merged(
  lists: AsyncIterable<Event>[],
  order: 'asc' | 'desc',
): AsyncGenerator<Event> {
  const heads: { event: Event; rest: AsyncIterator<Event> }[] = [];
  const advance = async (rest: AsyncIterator<Event>): Promise<void> => {
    const next = await rest.next();
    if (!next.done) heads.push({ event: next.value, rest });
    heads.sort((one, other) => bySeq(one.event, other.event) * (order === 'asc' ? 1 : -1));
  };
  await Promise.all(lists.map((list) => advance(list[Symbol.asyncIterator]())));
  for (let head = heads.shift(); head; head = heads.shift()) {
    yield head.event;
    await advance(head.rest);
  }
}

export async function search(
  options: Period & Filter & Limited & { oldestFirst?: boolean },
): Promise<void> {
  const client = await signedIn(options);
  const [filters, nameOf] = await Promise.all([
    filtersOf(client, options),
    auditNamesFor(client, options),
  ]);
  const { from, to } = options;
  const order = options.oldestFirst ? 'asc' : 'desc';
  const hint = filters[0]?.tool?.includes('/') === false ? ' Write a tool as server/tool.' : '';
  await withFirst(
    options,
    (page) =>
      merged(
        filters.map((filter) =>
          client.items('GET /audit/events', { ...filter, ...page, from, to, order }),
        ),
        order,
      ),
    (events) => showList(options, events, eventColumns(nameOf), `No event matches.${hint}`),
  );
}

export async function tail(options: Common & Filter & Limited): Promise<void> {
  const client = await signedIn(options);
  const [filters, firstNames] = await Promise.all([
    filtersOf(client, options),
    auditNamesFor(client, options),
  ]);
  let nameOf = firstNames;
  const cells = Object.values(eventColumns((id) => nameOf(id)));
  // Listing a large company's people takes many requests, so only a newcomer's login is worth it.
  const outdatesNames = ({ type, actor }: Event): boolean =>
    RENAMING.test(type) || (type === 'login.succeeded' && nameOf(actor) === actor);
  const lineOf = (event: Event): string =>
    options.json
      ? safeJson(event)
      : streamedRow(
          cells.map((cell) => cell(event)),
          TAIL_WIDTHS,
        );

  // Records are numbered in the order of their commits, so a cursor misses none.
  const feeds = filters.map((filter) => ({ filter, last: 0 }));
  const latest: Event[] = [];
  for (const feed of feeds) {
    const query = {
      ...feed.filter,
      order: 'desc',
      limit: Math.min(options.limit + 1, 1000),
    } as const;
    let taken = 0;
    for await (const event of client.items('GET /audit/events', query)) {
      feed.last ||= event.seq;
      if (taken++ === options.limit) break;
      latest.push(event);
    }
  }
  print(
    latest
      .sort(bySeq)
      .slice(Math.max(0, latest.length - options.limit))
      .map(lineOf),
  );
  if (process.stderr.isTTY) note('Waiting for events. Ctrl-C ends.');

  for (;;) {
    const items: Event[] = [];
    let hasMore = false;
    for (const feed of feeds) {
      const query = { ...feed.filter, cursor: String(feed.last), limit: 1000 };
      const page = await retryDuringOutage(
        () => client.call('GET /audit/events', query),
        () => options.json || note('Gatehouse is unavailable. Trying again for a minute.'),
      );
      items.push(...page.items);
      feed.last = page.items.at(-1)?.seq ?? feed.last;
      hasMore ||= page.nextCursor !== null;
    }
    if (items.some(outdatesNames))
      nameOf = await retryDuringOutage(() => auditNamesFor(client, options));
    print(items.sort(bySeq).map(lineOf));
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain');
    if (!hasMore) await sleep(POLL_MS);
  }
}

export async function describe(callId: string, options: Common): Promise<void> {
  const client = await signedIn(options);
  const [story, nameOf] = await Promise.all([
    client.call('GET /audit/calls/{callId}', { callId }),
    auditNamesFor(client, options),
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
