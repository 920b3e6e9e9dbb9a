import assert from 'node:assert/strict';
import type { Tenant } from '../harness/tenant.js';
import { median } from './load.js';
import { CALLERS, RARE, SESSIONS } from './long-history.js';

type Timings = Record<string, number>;

/** The median of five, in ms. */
async function timeOf<Answer>(
  tenant: Tenant,
  route: string,
  isRight: (answer: Answer) => boolean,
): Promise<number> {
  const times: number[] = [];
  while (times.length < 5) {
    const start = performance.now();
    const answer = await tenant.api<Answer>('GET', route);
    times.push(performance.now() - start);
    assert.ok(isRight(answer), `${route} must give what was recorded`);
  }
  return Math.round(median(times));
}

async function timeSearches(
  tenant: Tenant,
  filters: Record<string, string>,
  finds: boolean,
): Promise<Timings> {
  const medians: Timings = {};
  for (const [name, filter] of Object.entries(filters))
    medians[name] = await timeOf<{ items: unknown[] }>(
      tenant,
      `/audit/events?${filter}`,
      ({ items }) => items.length > 0 === finds,
    );
  return medians;
}

export function measureSearches(tenant: Tenant, middle: string): Promise<Timings> {
  const filters = {
    caller: `caller=${CALLERS[7]}`,
    session: `session=${SESSIONS[7]}`,
    tool: 'tool=bench/tool-7&order=desc',
    refusals: 'decision=deny&order=desc',
    'refusals of one tool': 'decision=deny&tool=bench/tool-7',
    'refusals of one caller': `decision=deny&caller=${CALLERS[7]}`,
    'a rare type': 'type=policy.updated&order=desc',
    'from a time': `from=${middle}`,
    'up to a time': `to=${middle}&order=desc`,
    'a tool from a time': `tool=bench/tool-7&from=${middle}`,
  };
  return timeSearches(tenant, filters, true);
}

const newestFirst = (filters: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(filters).map(([name, query]) => [name, `order=desc&${query}`]));

/** What the console's overview and audit page ask for. The rare values are at the far end of the log. */
export async function measureConsole(
  tenant: Tenant,
  middle: string,
  calls: number,
): Promise<Timings> {
  const medians: Timings = {};
  for (const period of ['24h', '30d'])
    medians[`overview of ${period}`] = await timeOf<{
      totals: { allowed: number; refused: number };
    }>(
      tenant,
      `/overview?period=${period}`,
      ({ totals }) => totals.allowed + totals.refused === calls,
    );
  const found = {
    'the newest events': '',
    'the newest calls': 'type=tool.call',
    'a busy caller': `caller=${CALLERS[7]}`,
    'a session': `session=${SESSIONS[7]}`,
    'a rare caller': `caller=${RARE.caller}`,
    'a rare session': `session=${RARE.session}`,
    'a rare tool': `tool=${RARE.tool}`,
    'refused calls of one tool': 'type=tool.call&decision=deny&tool=bench/tool-7',
    'a tool up to a time': `tool=bench/tool-7&to=${middle}`,
    'refusals from a time': `decision=deny&from=${middle}`,
  };
  const missing = {
    'no such decision': 'decision=hold',
    'no such tool': 'tool=bench/none',
    'a caller and a tool that never met': `caller=${CALLERS[7]}&tool=${RARE.tool}`,
    "a caller and another's session": `caller=${CALLERS[7]}&session=${SESSIONS[8]}`,
    'allowed results': 'type=tool.result&decision=allow',
  };
  return {
    ...medians,
    ...(await timeSearches(tenant, newestFirst(found), true)),
    ...(await timeSearches(tenant, newestFirst(missing), false)),
  };
}

/** The first page waits for the chain, which is never idle under traffic. */
export const measureFirstPage = (tenant: Tenant): Promise<Timings> =>
  timeSearches(tenant, { 'the newest events, under traffic': 'order=desc' }, true);
