import { bodyOf } from './body.js';

const TENANT = { id: 't', slug: 'acme' };
const eventOf = (seq, size) => ({
  seq,
  time: new Date(1500),
  record: Buffer.from(JSON.stringify({ type: 'tool.call', outcome: 'allow' })),
  hash: Buffer.alloc(32),
  detail: Buffer.from(JSON.stringify({ tool: 'a/b', arguments: 'é'.repeat(size / 2) })),
});

it.each(['ndjson', 'json', 'splunk_hec'])('%s stops before a million bytes', (format) => {
  const events = [400_000, 400_000, 400_000, 2].map((size, index) => eventOf(index + 1, size));
  const { text, last } = bodyOf(format, TENANT, events);
  expect(last.seq).toBe(2);
  expect(text.match(/"sequence":\d/g)).toEqual(['"sequence":1', '"sequence":2']);
});

it('sends an event that fits no batch without its detail, and says so', () => {
  const { text } = bodyOf('json', TENANT, [eventOf(1, 2_000_000), eventOf(2, 2)]);
  expect(JSON.parse(text)).toMatchObject([
    { resources: [{ name: 'a/b' }], unmapped: { truncated: true } },
    { unmapped: { arguments: '"é"' } },
  ]);
  expect(text.length).toBeLessThan(5000);
});
