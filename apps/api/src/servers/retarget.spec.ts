import { retarget } from './retarget.js';

const url = 'http://10.0.0.5:4000/mcp';
const headers = { authorization: 'Bearer a-stored-secret' };

it.each([
  ['office', 'lab'],
  ['office', null],
  [undefined, 'office'],
])('drops stored headers on a move from the connector %s to %s', (from, connector) => {
  const { target, warnings } = retarget({ url, headers, connector: from }, { connector });
  expect(target).toEqual({ url, headers: {}, connector: connector ?? undefined });
  expect(warnings).toEqual([expect.stringMatching(/authorization .* connector has changed/)]);
});

it('keeps the connector and the headers when neither it nor the origin changes', () => {
  const current = { url, headers, connector: 'office' };
  for (const edit of [{}, { connector: 'office' }, { url }])
    expect(retarget(current, edit)).toEqual({ target: current, warnings: [] });
});

it.each([`${url}?key=abc`, `${url}/a1b2c3d4e5f6a1b2c3d4e5f6a1`])(
  'hands %s to another connector only if it is given again',
  (keyed) => {
    const current = { url: keyed, headers: {}, connector: 'office' };
    expect(() => retarget(current, { connector: 'lab' })).toThrow(/url: must be given again/);
    expect(retarget(current, { connector: 'lab', url: keyed }).target).toMatchObject({
      url: keyed,
    });
  },
);

it('refuses a connector for a command', () => {
  expect(() => retarget(undefined, { command: 'node', connector: 'office' })).toThrow(/either/);
});
