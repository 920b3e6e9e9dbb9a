import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { definition, Refusal, type Customer, type Registered } from '../customer.js';
import { accents, key, letters, nested, prose, times, within, type Shape } from '../shapes.js';
import { KiB, MiB, oneByOne, toppingUp, trial, type Send } from '../trial.js';

const described = (name: string, shape: Shape): Shape =>
  within(`{"name":"${name}","inputSchema":{"type":"object"},"description":`, shape, '}');

const countOf = (part: string, text: string): number => text.split(part).length - 1;

/** The sizes of the fewest parts, none over `most`, that add up to `total`. */
function split(total: number, most: number): number[] {
  const count = Math.ceil(total / most);
  return times(count, (index) => Math.floor((total + index) / count));
}

/** A tool is refused by being left out with a warning, or by being flagged. */
async function requirePinned(customer: Customer, { tools, warnings }: Registered): Promise<void> {
  if (warnings.length === 0 && tools.every(({ status }) => status === 'pinned')) return;
  const changes = await customer.api<{ items: { findings: unknown }[] }>(
    'GET',
    '/servers/mock/changes',
  );
  throw new Refusal(JSON.stringify([warnings, changes.items.map(({ findings }) => findings)]));
}

const oneTool =
  (make: Shape): Send =>
  async (customer, size) => {
    await requirePinned(customer, await customer.replaceServer({ tools: [make(size)] }));
    const listing = await customer.request('tools/list', {});
    const name = /"name":"(mock__[^"]+)"/.exec(listing)?.[1];
    await customer.request('tools/call', { name, arguments: {} });
  };

const withSchema = (make: Shape): Send => oneTool((size) => definition('tool', make(size)));

const objectOf = (members: readonly string[]): string =>
  `{"properties":{${members.map((member, index) => `"${key(index)}":${member}`).join()}}}`;
/** A schema of this many values. */
const group = (values: number): string =>
  objectOf(split(values - 2, 2).map((size, at) => (size === 2 ? `{"const":${at}}` : '{}')));

let added = 0;
/** Adds a server in place of `mock`, or beside those that it added before. */
async function addTools(customer: Customer, tools: string[]): Promise<void> {
  await customer.tenant.request('DELETE', '/servers/mock');
  await requirePinned(customer, await customer.register(key(added++), { tools }));
  const listing = await customer.request('tools/list', {});
  assert.equal(countOf(`"${key(added - 1)}__`, listing), tools.length);
}

/** The combined URL leaves out a list that is late or refused. A late one serves the next listing. */
async function listResources(customer: Customer, resourcePages: string[]): Promise<void> {
  await customer.replaceServer({ resourcePages });
  for (const pauseMs of [250, 3000, 12_000, 0]) {
    const listed = countOf('"uri"', await customer.request('resources/list', {}));
    if (listed > 0) return assert.equal(listed, countOf('"uri"', resourcePages.join()));
    // Asking again sooner would fetch it several times at once.
    await sleep(pauseMs);
    const { lastError } = await customer.api<{ lastError: string | null }>('GET', '/servers/mock');
    if (lastError) throw new Refusal(lastError);
  }
  throw new Refusal('the list was left out, and the server has no lastError');
}

const resource = (index: number): string => `{"uri":"mock://${key(index)}","name":"a"`;
const page = (bytes: number, index: number): string =>
  within(`[${resource(index)},"description":`, prose, '}]')(bytes);
const smallTools = (count: number): string[] => times(count, (index) => definition(key(index)));

export const CATALOGUE = [
  trial(
    'tool: name',
    20,
    256,
    /256/,
    oneTool((size) => definition(letters(size))),
  ),
  trial('tool: definition', KiB, MiB, /1 ?MiB/, oneTool(described('tool', prose))),
  trial('tool: definition, not ASCII', KiB, MiB, /1 ?MiB/, oneTool(described('tool', accents))),
  trial(
    'tool: nesting',
    6,
    128,
    /128/,
    oneTool((size) => `{"name":"tool","inputSchema":{},"more":${nested(size - 1)}}`),
  ),
  trial(
    'tool: levels of a schema',
    4,
    64,
    /64 levels/,
    withSchema((size) => `${'{"items":'.repeat(size)}{}${'}'.repeat(size)}`),
  ),
  trial(
    'tool: values of a schema, in a list',
    30,
    20_000,
    /20000 values/,
    withSchema((size) => JSON.stringify({ properties: { a: { enum: times(size - 4, key) } } })),
  ),
  trial(
    'tool: values of a schema, as properties',
    30,
    20_000,
    /20000 values/,
    withSchema((size) => objectOf(split(size - 2, 200).map(group))),
  ),
  trial(
    'tool: width of a schema',
    10,
    1000,
    /1000 properties/,
    withSchema((size) => objectOf(times(size, () => '{"type":"string"}'))),
  ),
  trial(
    'tenant: servers',
    5,
    500,
    /quota of servers is 500/,
    // `mock` is the first.
    oneByOne(async (customer, count) => {
      if (count > 1) await customer.register(key(count), { tools: smallTools(1) });
    }),
  ),
  trial(
    'tenant: tools',
    100,
    10_000,
    /quota of tools is 10000/,
    toppingUp((customer, count) => addTools(customer, smallTools(count))),
  ),
  trial(
    'tenant: KiB of definitions',
    100,
    64 * KiB,
    /64 ?MiB/,
    toppingUp((customer, size) =>
      addTools(
        customer,
        split(size * KiB, MiB / 2).map((bytes, index) => described(key(index), prose)(bytes)),
      ),
    ),
  ),
  trial('list: items', 100, 10_000, /10000 items/, (customer, size) =>
    listResources(customer, [`[${times(size, (index) => `${resource(index)}}`).join()}]`]),
  ),
  trial('list: bytes', 20 * KiB, 64 * MiB, /64 ?MiB/, (customer, size) =>
    listResources(customer, split(size, MiB).map(page)),
  ),
];
