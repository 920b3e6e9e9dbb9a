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
import { quoteDateLikeTexts } from './dates.js';
import { ocsfEvent, ocsfLine, ocsfStub } from './event.js';
import { layoutOf } from './layout.js';
import { LAYOUT } from './unmapped.js';

const TENANT = { id: 't', slug: '2026-03' };
const exact = (event) => JSON.parse(ocsfLine(event, TENANT));
/** As the Bulk API gets it. */
const convert = (event) => quoteDateLikeTexts(exact(event));
const call = (detail) => storedEvent(1, { type: 'tool.call', outcome: 'allow' }, detail);

function typeOf(value) {
  if (typeof value === 'number') return Math.abs(value) < 2 ** 63 ? 'number' : 'huge';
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

/** Each path that the layout can write, with its kind. */
const pathsOf = (layout, above = '') =>
  [...layout.values()].flat().flatMap(({ key, shape }) => {
    while (shape.kind === 'list') shape = shape.of;
    const inner = shape.kind === 'object' ? pathsOf(shape.fields, `${above}${key}/`) : [];
    return [[above + key, shape.kind], ...inner];
  });

const samples = sampleEvents([...DATE_LIKE, 'plain', '', 'a\ud800']);
const released = releasedEvents();
const documents = [...samples, ...released].map(convert);
const types = typesIn(documents);

describe('over every type of event, and those that a release stored', () => {
  it('each path has one type', () => {
    expect(new Set(documents.map(({ api }) => api.operation))).toEqual(new Set(EVENT_TYPES));
    expect(released.length).toBeGreaterThan(50);
    const stubs = samples.map((event) =>
      quoteDateLikeTexts(JSON.parse(JSON.stringify(ocsfStub(event, TENANT)))),
    );
    expect(clashesIn(typesIn([...documents, ...stubs]))).toEqual([]);
    // The same check does find the clashes in the events as they are stored.
    expect(clashesIn(typesIn(samples.map(eventView))).length).toBeGreaterThan(50);
  });

  it('no key comes from a user', () => {
    expect([...types.keys()].filter((path) => !/^(\/[A-Za-z]\w*)*$/.test(path))).toEqual([]);
    expect([...types.keys()].filter((path) => /key\d|clash/.test(path))).toEqual([]);
  });

  // If this fails, give a new event's fields names that exist, or leave its settings unnamed.
  it("an index's 1,000 fields are enough, with 50 left for a collector's own", () => {
    const kinds = new Map([...types].map(([path, [type]]) => [path, type]));
    for (const [path, kind] of pathsOf(LAYOUT, '/unmapped/')) {
      kinds.set(path, kind);
      if (kind === 'object') kinds.set(`${path}/other_fields`, 'json');
    }
    // Dynamic mapping gives each text a second field.
    const texts = [...kinds.values()].filter((kind) => /^(string|text|json)/.test(kind));
    expect(kinds.size + texts.length).toBeLessThan(950);
  });

  // If one goes from this list, a new event has taken a name that an index holds as another type.
  it('only the fields that the manual lists have a suffix', () => {
    const suffixed = pathsOf(LAYOUT).flatMap(([path]) =>
      /_(text|number|flag|json|object|list)$/.test(path) ? path.replaceAll('/', '.') : [],
    );
    const manual = readFileSync('docs/reference/siem.md', 'utf8');
    const [, listed] = /These are all such names:(.*?)\n\n/s.exec(manual);
    expect(suffixed.sort()).toEqual(listed.match(/(?<=`)[\w.]+(?=`)/g).sort());
  });

  it('a call and its result have their fields under their own names, unchanged', () => {
    const ofCalls = released.filter(
      (event) => /^(tool|resource|prompt)\./.test(eventView(event).type) && eventView(event).callId,
    );
    expect(ofCalls.length).toBeGreaterThan(20);
    for (const event of ofCalls) {
      const detail = JSON.parse(String(event.detail), (_, value) => value ?? undefined);
      for (const name of ['arguments', 'inputResponses', 'client'])
        if (name in detail) detail[name] = expect.any(String);
      expect(exact(event).unmapped).toMatchObject(detail);
    }
  });

  it('no field of a released event is moved to other_fields, but for some settings', () => {
    expect(released.flatMap((event) => exact(event).unmapped.other_fields ?? [])).toEqual([]);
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

it('changes no value, and loses nothing that it moves', () => {
  const id = '01941234-5678-7000-8000-000000000000';
  const server = { id, name: '2026-03-04', enabled: false, headers: { 'a.b': 1 } };
  const detail = { server, durationMs: 1.5, errorCode: 1e300, firstAt: 'soon', later: [1] };
  expect(exact(call(detail)).unmapped).toMatchObject({
    server_object: {
      id,
      name: '2026-03-04',
      enabled: false,
      other_fields: '{"headers":{"a.b":1}}',
    },
    durationMs: 1.5,
    other_fields: '{"errorCode":1e+300,"firstAt":"soon","later":[1]}',
  });
});

it('quotes for an index the texts that look like a date, and no real time', () => {
  const [time] = DATE_LIKE;
  const times = { lastAt: time, from: time, to: time };
  expect(convert(call({ model: '2026-03', ...times })).unmapped).toMatchObject({
    model: '"2026-03"',
    ...times,
  });
});

it('keeps the name of a field that gains a second type', () => {
  const keys = (...types) =>
    layoutOf(types.map((a) => ({ a })))
      .get('a')
      .map(({ key }) => key);
  expect(keys(z.string(), z.enum(['b']).nullish())).toEqual(['a']);
  expect(keys(z.string(), z.array(z.string()))).toEqual(['a', 'a_text_list']);
  expect(keys(z.object({}), z.string(), z.object({}))).toEqual(['a', 'a_text']);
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
