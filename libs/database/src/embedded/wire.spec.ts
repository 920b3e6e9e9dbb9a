import fc from 'fast-check';
import { chunked, fuzz } from '../../../../test/support/fuzz.js';
import { frame, Framer, query } from './wire.js';

it('frames a query as PostgreSQL does', () => {
  expect(query('é')).toEqual(Buffer.of(0x51, 0, 0, 0, 7, 0xc3, 0xa9, 0));
});

it.each([0, 1])(
  'finds the same messages under any chunking, with %i type bytes at first',
  (typeBytes) => {
    const startup = frame('S', 'user\0me\0').subarray(1 - typeBytes);
    fc.assert(
      fc.property(
        fc.array(fc.uint8Array()),
        fc.array(fc.nat(12), { size: 'medium' }),
        (bodies, sizes) => {
          const messages = [startup, ...bodies.map((body) => frame('D', Buffer.from(body)))];
          const stream = Buffer.concat(messages);
          const framer = new Framer(typeBytes);
          const found = chunked(stream, sizes).flatMap((chunk) => [...framer.push(chunk)]);
          expect(found).toEqual(messages);
        },
      ),
      fuzz(300),
    );
  },
);
