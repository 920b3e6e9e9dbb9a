import fc from 'fast-check';
import { parse as uuidBytes } from 'uuid';
import { fuzz } from '../../../test/support/fuzz.js';
import { binaryArray } from './binary-array.js';

function signed(value, bytes) {
  const hex = BigInt.asUintN(8 * bytes, BigInt(value)).toString(16);
  return Buffer.from(hex.padStart(2 * bytes, '0'), 'hex');
}

const date = fc.date({ min: new Date('1900'), max: new Date('2200'), noInvalidDate: true });

// The layout is that of PostgreSQL's array_send, and the numbers are its types' OIDs.
it.each([
  ['bytea', 17, fc.uint8Array().map((bytes) => Buffer.from(bytes)), (bytes) => bytes],
  ['text', 25, fc.string({ unit: fc.constantFrom(...'aé😀"\\', '\ud800') }), Buffer.from],
  ['uuid', 2950, fc.uuid(), uuidBytes],
  ['integer', 23, fc.integer(), (n) => signed(n, 4)],
  ['bigint', 20, fc.maxSafeInteger(), (n) => signed(n, 8)],
  ['timestamptz', 1184, date, (time) => signed(BigInt(time - new Date('2000')) * 1000n, 8)],
])('writes an array of %s as PostgreSQL does', (type, oid, value, bytesOf) => {
  const element = (item) =>
    item === null ? [signed(-1, 4)] : [signed(bytesOf(item).length, 4), bytesOf(item)];
  fc.assert(
    fc.property(fc.array(fc.option(value)), (values) => {
      const header = [1, 1, oid, values.length, 1].map((field) => signed(field, 4));
      return binaryArray[type](values).equals(
        Buffer.concat([...header, ...values.flatMap(element)]),
      );
    }),
    fuzz(50),
  );
});
