import pg from 'pg';

interface Codec<Value> {
  readonly oid: number;
  readonly size: (value: Value) => number;
  readonly write: (into: Buffer, value: Value, at: number) => unknown;
}

const { builtins } = pg.types;
const HEADER_BYTES = 20;
const POSTGRES_EPOCH_MS = Date.UTC(2000, 0, 1);

function writeInt64(into: Buffer, value: number, at: number): void {
  const high = Math.floor(value / 2 ** 32);
  into.writeInt32BE(high, at);
  into.writeUInt32BE(value - high * 2 ** 32, at + 4);
}

function encoder<Value>({
  oid,
  size,
  write,
}: Codec<Value>): (values: readonly (Value | null)[]) => Buffer {
  return (values) => {
    const sizes = values.map((value) => (value === null ? -1 : size(value)));
    const array = Buffer.alloc(
      sizes.reduce((sum, bytes) => sum + 4 + Math.max(0, bytes), HEADER_BYTES),
    );
    // One dimension, which may hold nulls and starts at 1.
    let at = [1, 1, oid, values.length, 1].reduce(
      (next, field) => array.writeInt32BE(field, next),
      0,
    );
    values.forEach((value, index) => {
      const bytes = sizes[index] ?? -1;
      at = array.writeInt32BE(bytes, at);
      if (value === null) return;
      write(array, value, at);
      at += bytes;
    });
    return array;
  };
}

/**
 * Arrays as parameters in PostgreSQL's binary format. `pg` writes an array as text, with bytes in
 * hexadecimal, which both sides then spend more time on than on the insert. Cast each to its type.
 */
export const binaryArray = {
  bytea: encoder<Buffer>({
    oid: builtins.BYTEA,
    size: ({ length }) => length,
    write: (into, value, at) => into.set(value, at),
  }),
  text: encoder<string>({
    oid: builtins.TEXT,
    size: (value) => Buffer.byteLength(value),
    write: (into, value, at) => into.write(value, at),
  }),
  uuid: encoder<string>({
    oid: builtins.UUID,
    size: () => 16,
    write: (into, value, at) => into.write(value.replaceAll('-', ''), at, 16, 'hex'),
  }),
  integer: encoder<number>({
    oid: builtins.INT4,
    size: () => 4,
    write: (into, value, at) => into.writeInt32BE(value, at),
  }),
  bigint: encoder<number>({ oid: builtins.INT8, size: () => 8, write: writeInt64 }),
  timestamptz: encoder<Date>({
    oid: builtins.TIMESTAMPTZ,
    size: () => 8,
    write: (into, value, at) => writeInt64(into, (value.getTime() - POSTGRES_EPOCH_MS) * 1000, at),
  }),
};
