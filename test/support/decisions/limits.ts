import { codeOf } from '../raw-agent.js';
import { ASK } from './setup.js';

const SETTINGS = [
  ['a tool', (rate) => ({ limits: { tools: { 'mock/write': rate } } })],
  ['a caller', (rate) => ({ limits: { perCaller: rate } })],
];

async function expectOneOfTwenty({ caller, runs }) {
  const before = runs();
  const codes = await Promise.all(Array.from({ length: 20 }, () => caller.code('write')));
  expect(codes.sort()).toEqual(['ok', ...Array(19).fill('rate_limited')]);
  expect(runs()).toBe(before + 1);
}

export function limitCases(connect) {
  describe.each(SETTINGS)('of twenty calls at once, one runs under a limit for %s', (_, limit) => {
    it.each(['min', 'h'])('that was just set to 1/%s', async (unit) => {
      const setup = await connect();
      await setup.save(limit(`1/${unit}`));
      await expectOneOfTwenty(setup);
    });

    it.each(['min', 'h'])('that was just lowered from 100/%s, to leave one', async (unit) => {
      const setup = await connect(limit(`100/${unit}`));
      const used = await setup.caller.atEach({ name: 'write', arguments: {} });
      await setup.save(limit(`${used.length + 1}/${unit}`));
      await expectOneOfTwenty(setup);
    });
  });

  it.each(['min', 'h'])(
    'a call over 1/%s asks nobody, and keeps an approval it has',
    async (unit) => {
      const limit = (count) => ({ limits: { perTool: `${count}/${unit}` } });
      const { caller, list, approve, statusOf, save } = await connect(ASK, limit(1));
      for (const n of [1, 2]) expect(await caller.code('write', { n })).toBe('approval_pending');
      const [second, first] = await list('pending');
      for (const approval of [first, second]) await approve(approval);

      expect(await caller.code('write', { n: 1 })).toBe('ok');
      for (const n of [2, 3]) expect(await caller.code('write', { n })).toBe('rate_limited');
      expect([await statusOf(second), await list('pending')]).toEqual(['approved', []]);
      await save(ASK, limit(2));
      expect(await caller.code('write', { n: 2 })).toBe('ok');
    },
  );

  it('of approved calls that race for the last of an allowance, one spends its approval', async () => {
    const { caller, list, approve, runs } = await connect(ASK, { limits: { perTool: '1/h' } });
    const callAll = () => Promise.all([1, 2, 3, 4].map((n) => caller.call('write', { n })));
    await callAll();
    await Promise.all((await list('pending')).map((approval) => approve(approval)));
    expect((await callAll()).map(codeOf).sort()).toEqual(['ok', ...Array(3).fill('rate_limited')]);
    expect([runs(), (await list('approved')).length]).toEqual([1, 3]);
  });
}
