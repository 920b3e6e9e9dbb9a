import fc from 'fast-check';
import { v7 as uuid } from 'uuid';
import { Keyring } from './keyring.js';
import { seal, unseal } from './seal.js';
import { unwrap, wrap } from './wrap.js';

const key = Buffer.alloc(32, 1);
const plain = Buffer.from('hunter2');

describe('seal', () => {
  it('gives back what was sealed', () => {
    fc.assert(
      fc.property(fc.uint8Array(), fc.string(), (bytes, place) =>
        unseal(key, seal(key, Buffer.from(bytes), place), place).equals(bytes),
      ),
      { seed: 1 },
    );
  });

  it('shows neither the value nor that two values are equal', () => {
    expect(seal(key, plain, 'a').includes(plain)).toBe(false);
    expect(seal(key, plain, 'a')).not.toEqual(seal(key, plain, 'a'));
  });

  it('refuses another key, another place, any changed byte and any truncation', () => {
    const sealed = seal(key, plain, 'a');
    expect(() => unseal(Buffer.alloc(32, 2), sealed, 'a')).toThrow();
    expect(() => unseal(key, sealed, 'b')).toThrow();
    for (const at of sealed.keys()) {
      const changed = Buffer.from(sealed);
      changed[at] ^= 1;
      expect(() => unseal(key, changed, 'a')).toThrow();
      expect(() => unseal(key, sealed.subarray(0, at), 'a')).toThrow();
    }
  });
});

describe('Keyring', () => {
  const [first, second] = [1, 2].map((fill) => ({
    id: uuid(),
    purpose: 'data',
    active: true,
    secret: Buffer.alloc(32, fill),
  }));

  it('reads old values after a rotation, and writes with the new key', () => {
    const before = new Keyring('t', [first]);
    const after = new Keyring('t', [{ ...first, active: false }, second]);
    expect(after.decrypt(before.encrypt('é', 'a'), 'a')).toBe('é');
    expect(() => before.decrypt(after.encrypt('é', 'a'), 'a')).toThrow('is missing');
  });

  it('never uses a key for another purpose', () => {
    const keyring = new Keyring('t', [first]);
    expect(keyring.find('audit', first.id)).toBeUndefined();
    expect(() => keyring.active('audit')).toThrow('no active audit key');
  });
});

describe('unwrap', () => {
  const named = { tenantId: 'a', purpose: 'audit', id: uuid() };
  const [other, wrapped] = [Buffer.alloc(32, 2), wrap(key, named, plain)];

  it('finds the master key that wrapped a key, and names the cause if it has none', () => {
    expect(unwrap([other, key], named, wrapped)).toEqual({ secret: plain, master: key });
    expect(() => unwrap([other], named, wrapped)).toThrow('master key');
  });

  it.each([{ tenantId: 'b' }, { purpose: 'data' }, { id: uuid() }])(
    'refuses a key that was moved, case %#',
    (moved) => expect(() => unwrap([key], { ...named, ...moved }, wrapped)).toThrow('damaged'),
  );
});
