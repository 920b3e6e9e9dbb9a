import { jest } from '@jest/globals';
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { chunked, fuzz } from '../../../../test/support/fuzz.js';
import { readSharedEvents } from './sse.js';
import { StdioTransport } from './stdio.js';
import { intendedAnswer, splitRunOn } from './stray-text.js';

const noise = fc.string({ unit: fc.constantFrom(...'a{}[]"\\ \r%'), minLength: 1 });
const answer = fc
  .tuple(
    fc.nat(),
    fc.oneof(fc.jsonValue(), noise),
    fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
  )
  .map(([id, value, order]) => {
    const members = [
      '"jsonrpc":"2.0"',
      `"id":${id}`,
      `"result":${JSON.stringify({ value, id: 0.5 })}`,
    ];
    return { id: String(id), text: `{${order.map((at) => members[at]).join()}}` };
  });

it('finds a message after a carriage return, and after no other output', () =>
  fc.assert(
    fc.property(noise, answer, (before, { text }) => {
      expect(splitRunOn(`${before}\r${text}`)).toEqual({ before: `${before}\r`, message: text });
      expect(splitRunOn(`${before}.${text}`)?.message).not.toBe(text);
    }),
    fuzz(),
  ));

it('finds the id of an answer in any order, and never a wrong one if it is cut off', () =>
  fc.assert(
    fc.property(answer, fc.nat(), ({ id, text }, at) => {
      expect(intendedAnswer(text)).toEqual({ id });
      expect([id, undefined]).toContain(intendedAnswer(text.slice(0, at % text.length))?.id);
    }),
    fuzz(1000),
  ));

it.each([
  '{',
  '{}',
  '{"id":2,"level":"info","result":{}}',
  '{"id":2,"result":"ok"}',
  '{"error":"refused","id":2}',
  '{"jsonrpc":"2.0","id":2,"method":',
  "{'jsonrpc': '2.0', 'id': 2, 'result': {}}",
])('takes %s for no answer', (line) => expect(intendedAnswer(line)).toBeUndefined());

it('a shared event stream skips only the events past the limit, under any chunking', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(1, 49, 51, 3000), { maxLength: 5 }),
      fc.constantFrom('\n', '\r\n', '\r'),
      fc.array(fc.oneof(fc.nat(6), fc.nat(4000)), { size: 'medium' }),
      async (lengths, end, sizes) => {
        const all = lengths.map((length, at) => `${at}${'é'.repeat(length)}${at}`);
        const stream = all.map((data) => `: hi${end}event: message${end}data:${data}${end}${end}`);
        const found = [];
        const skip = () => {
          let text = '';
          return { add: (more) => (text += more), end: () => found.push({ skipped: text.trim() }) };
        };
        const chunks = chunked(Buffer.from(stream.join('')), sizes);
        for await (const { data } of readSharedEvents(chunks, { maxBytes: 100 }, skip))
          found.push(data);
        expect(found).toEqual(all.map((data) => (data.length > 51 ? { skipped: data } : data)));
      },
    ),
    fuzz(),
  ));

it('a request that could not be written to a process was not run', async () => {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const events = { lost: jest.fn() };
  const process = { stdin, stdout, exited: new Promise(() => {}) };
  const transport = new StdioTransport(Promise.resolve(process), 100, events);
  await transport.send({ text: '{}' });
  stdin.destroy();
  await expect(transport.send({ text: '{}' })).rejects.toMatchObject({ kind: 'session_lost' });
  expect(events.lost).toHaveBeenCalledWith();
});
