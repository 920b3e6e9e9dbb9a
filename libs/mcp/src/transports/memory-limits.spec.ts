import { PassThrough, Readable } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { MemoryReservation, FairCapacity } from '#libs/platform/inbound';
import { readText } from './http-body.js';
import { readEvents } from './sse.js';

const SIZE = 100_000;
const firstEvent = async (body, limits) => {
  for await (const { data } of readEvents(body, limits, {})) return data;
};

it.each([
  ['a body', (body, limits) => readText({ headers: {}, body }, limits), '', ''],
  ['an event', firstEvent, 'data: ', '\n\n'],
])("drops %s past its tenant's share, and frees what it held", async (_kind, read, start, end) => {
  const shares = new FairCapacity(4 * SIZE, 'the limit');
  const begin = async (tenant, size = SIZE) => {
    const body = new PassThrough();
    const text = read(body, {
      maxBytes: 2 * SIZE,
      reserve: () => new MemoryReservation(shares, tenant),
    });
    text.catch(() => undefined);
    body.write(start + 'x'.repeat(size));
    await turn();
    return { text, body };
  };
  const [whole, broken] = [await begin('a'), await begin('a')];
  await expect((await begin('a')).text).rejects.toThrow('this tenant has its share of the limit');

  const passing = [await begin('a', 100), await begin('b'), whole];
  broken.body.destroy();
  await expect(broken.text).rejects.toThrow();
  for (const { body } of passing) body.end(end);
  const texts = await Promise.all(passing.map(({ text }) => text));
  expect(texts.map(({ length }) => length)).toEqual([100, SIZE, SIZE]);
  await turn();
  expect([shares.heldBy('a'), shares.heldBy('b')]).toEqual([0, 0]);
});

it('reads a body that comes a byte at a time', async () => {
  const text = Array.from({ length: 1000 }, (_, at) => `é${at}`).join('');
  const body = Readable.from([...Buffer.from(text)].map((byte) => Buffer.of(byte)));
  expect(await readText({ headers: {}, body }, { maxBytes: SIZE })).toBe(text);
});
