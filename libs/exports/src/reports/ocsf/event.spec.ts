import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { z } from 'zod';
import { EVENT_TYPES } from '#libs/contracts/event-types';
import { EVENTS, eventView } from '#libs/contracts/events';
import {
  DATE_LIKE,
  releasedEvents,
  sampleEvents,
  storedEvent,
} from '../../../../../test/support/event-samples.js';
import { fuzz } from '../../../../../test/support/fuzz.js';
import { apiActivity } from '../../../../../test/support/ocsf.js';
import { ocsfEvent, ocsfLine, ocsfStub } from './event.js';
import { layoutOf } from './layout.js';

const TENANT = { id: 't', slug: '2026-03' };
const convert = (event) => JSON.parse(ocsfLine(event, TENANT));
const call = (detail) => storedEvent(1, { type: 'tool.call', outcome: 'allow' }, detail);

function typeOf(value) {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? 'long' : 'float';
  if (value === null) return 'null';
  if (typeof value !== 'string') return typeof value;
  return DATE_LIKE.includes(value) || /^\d{4}-\d\d-\d\dT/.test(value) ? 'date' : 'string';
}

/** The types at each path, told apart more strictly than by any index. */
function typesIn(documents) {
  const types = new Map<string, Set<string>>();
  const visit = (value, path, suffix = '') => {
    if (Array.isArray(value)) return value.forEach((one) => visit(one, path, `${suffix}[]`));
    types.set(path, (types.get(path) ?? new Set()).add(typeOf(value) + suffix));
    if (typeOf(value) === 'object')
      for (const [key, inner] of Object.entries(value)) visit(inner, `${path}/${key}`);
  };
  for (const document of documents) visit(document, '');
  return types;
}
const clashesIn = (types) => [...types].filter(([, seen]) => seen.size > 1);

const samples = sampleEvents([...DATE_LIKE, 'plain', '', 'a\ud800']);
const released = releasedEvents();
const documents = [...samples, ...released].map(convert);
const types = typesIn(documents);

describe('over every type of event, and those that a release stored', () => {
  it('each path has one type', () => {
    expect(new Set(documents.map(({ api }) => api.operation))).toEqual(new Set(EVENT_TYPES));
    expect(released.length).toBeGreaterThan(50);
    const stubs = samples.map((event) => JSON.parse(JSON.stringify(ocsfStub(event, TENANT))));
    expect(clashesIn(typesIn([...documents, ...stubs]))).toEqual([]);
    // The same check does find the clashes in the events as they are stored.
    expect(clashesIn(typesIn(samples.map(eventView))).length).toBeGreaterThan(50);
  });

  it("no key comes from a user, and an index's 1,000 fields are enough", () => {
    expect([...types.keys()].filter((path) => !/^(\/[A-Za-z]\w*)*$/.test(path))).toEqual([]);
    expect([...types.keys()].filter((path) => /key\d|clash/.test(path))).toEqual([]);
    // Dynamic mapping gives each text a second field.
    const texts = [...types.values()].filter((seen) => /^string/.test([...seen].join()));
    expect(types.size + texts.length).toBeLessThan(1000);
  });

  it('only the fields that the manual lists have lost their released names', () => {
    const names = new Set(released.flatMap((event) => Object.keys(eventView(event))));
    const renamed = [...names].filter((name) =>
      ['text', 'number', 'flag', 'object'].some((type) => types.has(`/unmapped/${name}_${type}`)),
    );
    const manual = readFileSync('docs/reference/siem.md', 'utf8');
    const row = manual.split('\n').find((line) => line.includes('A name for each type'));
    expect(renamed).toContain('server');
    expect(renamed.filter((name) => !row.includes(`\`${name}\``))).toEqual([]);
  });

  it('an index that holds the details as they are stored takes the events too', () => {
    const asStored = released.map((event) => ({
      unmapped: { ...eventView(event), arguments: '', client: '' },
    }));
    const changed = [...typesIn(asStored)].filter(([path, seen]) => {
      const [now] = types.get(path) ?? [];
      return now && [...seen].some((then) => then !== 'null' && then !== now);
    });
    // An index that maps a number as a fraction takes a whole one.
    expect(changed.map(([path]) => path)).toEqual(['/unmapped/durationMs']);
  });
});

it('keeps the types whatever a detail holds', () => {
  const names = Object.values(EVENTS).flatMap(({ detail }) => Object.keys(detail.shape));
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(...DATE_LIKE));
  const inner = fc.dictionary(fc.constantFrom('id', 'name', 'roles', '__proto__'), value);
  const detail = fc.dictionary(fc.constantFrom(...names, 'damaged'), fc.oneof(value, inner));
  const known = new Map([...types, ...typesIn([convert(call({ damaged: 1 }))])]);
  fc.assert(
    fc.property(fc.constantFrom(...EVENT_TYPES), detail, (type, fields) => {
      const event = apiActivity.parse(convert(storedEvent(1, { type }, fields)));
      for (const [path, seen] of typesIn([event]))
        if (known.has(path) || path.startsWith('/unmapped/'))
          expect([path, seen]).toEqual([path, known.get(path) ?? new Set(['string'])]);
    }),
    fuzz(200),
  );
});

it('loses nothing that it moves, quotes or rounds', () => {
  const id = '01941234-5678-7000-8000-000000000000';
  const server = { id, name: '2026-03-04', headers: { 'a.b': 1 } };
  const detail = { server, durationMs: 1.5, errorCode: 1e300, firstAt: 'soon', later: [1] };
  expect(convert(call({ ...detail, lastAt: DATE_LIKE[0] })).unmapped).toMatchObject({
    server_object: { id, name: '"2026-03-04"', other_fields: '{"headers":{"a.b":1}}' },
    durationMs: 2,
    lastAt: DATE_LIKE[0],
    other_fields: '{"durationMs":1.5,"errorCode":1e+300,"firstAt":"soon","later":[1]}',
  });
  expect(convert(call({ server: 'crm' })).unmapped.server_text).toBe('crm');
});

it('gives a field that gains a second type two new names', () => {
  const keys = (...objects) =>
    layoutOf(objects)
      .get('a')
      .map(({ key }) => key);
  expect(keys({ a: z.string() }, { a: z.enum(['b']).nullish() })).toEqual(['a']);
  expect(keys({ a: z.string() }, { a: z.array(z.string()) })).toEqual(['a_text', 'a_text_list']);
});

it('truncates the largest fields of an event that is too large, and says so', () => {
  const event = call({
    tool: 'a/b',
    rule: 'kept',
    arguments: { sql: `DELETE ${'é'.repeat(100_000)}` },
    secrets: Array(50_000).fill('x'),
  });
  const { unmapped, ...rest } = ocsfEvent(event, TENANT, 64_000);
  expect(Buffer.byteLength(JSON.stringify({ ...rest, unmapped }))).toBeLessThanOrEqual(64_000);
  expect(unmapped).toMatchObject({ truncated: true, rule: 'kept' });
  expect(unmapped.arguments).toMatch(/^{"sql":"DELETE é+…$/);
  expect(unmapped.secrets).toBeUndefined();
});
