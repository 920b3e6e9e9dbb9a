import { RemoteKeySet } from './remote-key-set.js';

const MINUTE = 60_000;
let time, published, fetches, keySet;
const find = (kid) => keySet.find('ES256', kid);

beforeEach(() => {
  [time, published, fetches] = [0, ['a'], 0];
  const fetch = async () => {
    fetches++;
    if (!published) throw new Error('down');
    return published.map((kid) => ({ kid, algorithms: ['ES256'], key: kid }));
  };
  keySet = new RemoteKeySet(fetch, () => time);
});

it('shares one fetch, and refetches for unknown keys once in five seconds', async () => {
  await Promise.all([find('a'), find('a')]);
  for (const kid of ['x', 'y', 'z']) expect(await find(kid)).toBeUndefined();
  expect(fetches).toBe(2);
  [time, published] = [5000, ['a', 'b']];
  expect(await find('b')).toBe('b');
});

it('drops a withdrawn key after five minutes', async () => {
  await find('a');
  published = [];
  expect(await find('a')).toBe('a');
  time = 5 * MINUTE;
  expect(await find('a')).toBeUndefined();
});

it('serves old keys for an hour while the provider is down', async () => {
  await find('a');
  [time, published] = [59 * MINUTE, undefined];
  expect([await find('a'), await find('a'), fetches]).toEqual(['a', 'a', 2]);
  time = 60 * MINUTE;
  await expect(find('a')).rejects.toThrow('down');
  [time, published] = [61 * MINUTE, ['a']];
  expect(await find('a')).toBe('a');
});
