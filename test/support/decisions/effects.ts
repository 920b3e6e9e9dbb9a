import { codeOf } from '../raw-agent.js';
import { ASK } from './setup.js';

const tools = ['mock/write'];
const WRITE = { name: 'write', arguments: {} };
const toolLimit = (pattern, rate) => ({ limits: { tools: { [pattern]: rate } } });

/**
 * What comes to stop a call of `write` that ran before. The policy has `before` at first, and `policy`
 * while the obstacle stands.
 */
const OBSTACLES = [
  { name: 'is newly denied', code: 'tool_not_allowed', policy: { deny: [{ tools }] } },
  {
    name: 'has a key that was just revoked',
    code: 'unauthenticated',
    raise: ({ revokeKey }) => revokeKey(),
    lift: ({ issueKey }) => issueKey(),
  },
  {
    name: 'is refused by a flow rule',
    code: 'flow_not_allowed',
    policy: { flows: [{ tools, requires: { tools: ['mock/erase'] } }] },
  },
  { name: 'is held', code: 'approval_pending', policy: ASK },
  {
    name: "is over its caller's limit",
    code: 'rate_limited',
    before: { limits: { perCaller: '100/30min' } },
    policy: { limits: { perCaller: '1/30min' } },
  },
  ...['30min', '2h'].map((window) => ({
    name: `is over its tool's limit for ${window}`,
    code: 'rate_limited',
    before: toolLimit('mock/w*', `100/${window}`),
    policy: toolLimit('mock/w*', `1/${window}`),
    // An answer to the server's question is not another call of the tool.
    sparesContinuations: true,
  })),
];

export function effectCases(connect) {
  describe.each(OBSTACLES)('a call that $name', (obstacle) => {
    /** Sends `params` to each proxy while the obstacle stands, and then lifts it. */
    async function stop(setup, policy, params) {
      const before = setup.runs();
      await (obstacle.raise?.(setup) ?? setup.save(policy, obstacle.policy));
      expect(new Set(await setup.caller.atEach(params))).toEqual(new Set([obstacle.code]));
      expect(setup.runs()).toBe(before);
      await (obstacle.lift?.(setup) ?? setup.save(policy, obstacle.before));
    }

    it('leaves no flow mark', async () => {
      const policy = {
        labels: { private: tools },
        flows: [{ after: { tools }, tools: ['mock/read'] }],
      };
      const setup = await connect(policy, obstacle.before);
      const { tenant, caller, marks, loadTenant } = setup;
      await caller.send(WRITE);
      expect(await marks()).toHaveLength(2);
      await tenant.api('DELETE', `/callers/${caller.id}/flow`, { reason: 'reviewed' });
      await loadTenant();
      await stop(setup, policy, WRITE);
      expect([await marks(), await caller.code('read')]).toEqual([[], 'ok']);
    });

    it.each(['2/min', '2/h'])('spends none of %s', async (rate) => {
      const policy = toolLimit('mock/write', rate);
      const setup = await connect(policy, obstacle.before);
      const { caller } = setup;
      expect(await caller.code('write')).toBe('ok');
      await stop(setup, policy, WRITE);
      expect([await caller.code('write'), await caller.code('write')]).toEqual([
        'ok',
        'rate_limited',
      ]);
    });

    if (obstacle.sparesContinuations) return;
    it('does not use up its continuation', async () => {
      const setup = await connect(obstacle.before);
      const { caller } = setup;
      const { requestState } = (await caller.call('write', { ask: true })).result;
      const answer = {
        name: 'write',
        arguments: { ask: true },
        requestState,
        inputResponses: { sure: { action: 'accept' } },
      };
      await stop(setup, {}, answer);
      expect([codeOf(await caller.send(answer)), codeOf(await caller.send(answer))]).toEqual([
        'ok',
        'invalid_continuation',
      ]);
    });
  });

  it('of ten uses of one continuation at once, one runs', async () => {
    const { caller, runs } = await connect();
    const { requestState } = (await caller.call('write', { ask: true })).result;
    const answer = { name: 'write', arguments: { ask: true }, requestState, inputResponses: {} };
    const replies = await Promise.all(Array.from({ length: 10 }, () => caller.send(answer)));
    expect(replies.map(codeOf).sort()).toEqual([...Array(9).fill('invalid_continuation'), 'ok']);
    expect(runs()).toBe(2);
  });
}
