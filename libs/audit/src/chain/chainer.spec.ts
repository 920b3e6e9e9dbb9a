import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { Keyring } from '#libs/keyring';
import { link } from './link.js';
import { checkLink } from '../verify/check-link.js';
import { openEvent, sealEvent } from '../intake.js';
import { GENESIS_HASH, hashRecord } from '../record.js';

fc.configureGlobal({ seed: 1, numRuns: 50 });

const keyOf = (fill, id = 'k1') => ({
  id,
  purpose: 'audit',
  active: true,
  secret: Buffer.alloc(32, fill),
});
const keyring = new Keyring('t', [keyOf(1)]);
const forger = new Keyring('t', [keyOf(2)]);
const GENESIS = { seq: 0, hash: GENESIS_HASH };

const text = fc.oneof(fc.string(), fc.constantFrom('\0', '😀', '"keyId":"x"'));
const events = fc.array(
  fc.record({
    id: fc.uuid(),
    time: fc.nat().map((seconds) => new Date(seconds * 1001).toISOString()),
    type: fc.constantFrom('tool.call', 'tool.result'),
    actor: fc.option(text),
    outcome: text,
    detail: fc.record({
      callId: text,
      tool: fc.oneof(text, fc.constant('\ud800')),
      arguments: fc.jsonValue(),
    }),
  }),
  { minLength: 3, maxLength: 8 },
);

const firstBadSeq = (chain, keys = keyring) =>
  chain.map((event, at) => checkLink(keys, chain[at - 1] ?? GENESIS, event)).find(Boolean)?.seq;

/** Tampers before the last record: only the signed head can show that the end is missing. */
const expectFound = (tamper, after = 0) =>
  fc.assert(
    fc.property(events, fc.nat(), (all, place) => {
      const at = place % (all.length - 1);
      expect(firstBadSeq(tamper(link(keyring, GENESIS, all), at, all))).toBe(at + 1 + after);
    }),
  );

function changed(value) {
  if (Buffer.isBuffer(value)) return Buffer.concat([Buffer.of(value[0] ^ 1), value.subarray(1)]);
  if (value instanceof Date) return new Date(Number(value) + 1);
  return typeof value === 'number' ? value + 1 : `${value}x`;
}

describe('the chain', () => {
  it('verifies across batches and a rotation of the key', () => {
    const rotated = new Keyring('t', [{ ...keyOf(1), active: false }, keyOf(3, 'k2')]);
    fc.assert(
      fc.property(events, events, (older, newer) => {
        const start = link(keyring, GENESIS, older);
        const chain = [...start, ...link(rotated, start.at(-1), newer)];
        expect(chain.map(({ seq }) => seq - 1)).toEqual([...chain.keys()]);
        expect(firstBadSeq(chain, rotated)).toBeUndefined();
      }),
    );
  });

  const [sample] = link(keyring, GENESIS, fc.sample(events, 1)[0]);
  it.each(Object.keys(sample))('shows a change of %s', (column) => {
    expectFound((chain, at) =>
      chain.with(at, { ...chain[at], [column]: changed(chain[at][column]) }),
    );
  });

  const relinked = (keys) => (chain, at, all) => [
    ...chain.slice(0, at),
    ...link(keys, chain[at - 1] ?? GENESIS, all.slice(at)),
  ];

  it.each([
    ['a removal', (chain, at) => chain.toSpliced(at, 1)],
    [
      'a removal with renumbering',
      (chain, at) => chain.toSpliced(at, 1).map((event, n) => ({ ...event, seq: n + 1 })),
    ],
    [
      'a swap',
      (chain, at) =>
        chain.toSpliced(at, 2, { ...chain[at + 1], seq: at + 1 }, { ...chain[at], seq: at + 2 }),
    ],
    ['a repeat', (chain, at) => chain.toSpliced(at, 0, chain[at])],
    [
      'an insertion',
      (chain, at, all) => chain.toSpliced(at, 0, relinked(forger)(chain, at, all)[at]),
    ],
    ['an end rewritten without the key', relinked(forger)],
    ["another tenant's records", relinked(new Keyring('other', [keyOf(1)]))],
    ['a missing detail', (chain, at) => chain.with(at, { ...chain[at], salt: null, detail: null })],
    [
      'a byte moved from the detail to its salt',
      (chain, at) => {
        const { salt, detail } = chain[at];
        return chain.with(at, {
          ...chain[at],
          salt: Buffer.concat([salt, detail.subarray(0, 1)]),
          detail: detail.subarray(1),
        });
      },
    ],
    [
      'a record that was changed and hashed again',
      (chain, at) => {
        const record = Buffer.concat([chain[at].record, Buffer.from(' ')]);
        return chain.with(at, { ...chain[at], record, hash: hashRecord(record) });
      },
    ],
    [
      'a recorded mismatch of the head',
      (_chain, at, all) =>
        link(keyring, GENESIS, all.with(at, { ...all[at], type: 'audit.head_mismatch' })),
    ],
  ])('shows %s', (_name, tamper) => expectFound(tamper));

  it('shows an authentic record from a fork, at the link after it', () => {
    expectFound((chain, at, all) => chain.with(at, relinked(keyring)(chain, at, all)[at]), 1);
  });
});

describe('the intake', () => {
  const event = {
    type: 'tool.call',
    actor: null,
    outcome: 'allow',
    detail: { tool: 'a/\0\ud800' },
  };
  const sealed = sealEvent(keyring, event);

  it('opens what was sealed', () =>
    expect(openEvent(keyring, sealed)).toMatchObject({ ...event, id: sealed.id }));

  it.each(['id', 'keyId', 'body', 'mac'])('refuses a changed %s', (column) => {
    expect(openEvent(keyring, { ...sealed, [column]: changed(sealed[column]) })).toBeUndefined();
  });

  it('refuses a row of another tenant or another key', () => {
    expect(openEvent(new Keyring('other', [keyOf(1)]), sealed)).toBeUndefined();
    expect(openEvent(keyring, sealEvent(forger, event))).toBeUndefined();
  });
});

test('a record is canonical JSON', () => {
  fc.assert(
    fc.property(events, (some) => {
      for (const { record } of link(keyring, GENESIS, some))
        expect(record.toString()).toBe(canonicalize(JSON.parse(record.toString())));
    }),
  );
});
