import fc from 'fast-check';
import { fuzz } from '../fuzz.js';
import { codeOf } from '../raw-agent.js';
import { callerAt, connectAt, policyOf, verdictOf } from './setup.js';

const TOOLS = ['read', 'write', 'erase'];
/** Neither window slides while a test runs. The second is kept in PostgreSQL. */
const WINDOWS = { 'mock/*': '30min', '*': '2h' };

const some = (...values) => fc.constantFrom(...values);
const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
const mode = some('enforce', 'enforce', 'enforce', 'enforce', 'observe');
const tools = some(['mock/write'], ['mock/write'], ['mock/erase'], ['mock/*e']);
const seldom = (rule) => weighted([2, some([])], [1, rule.map((one) => [one])]);
const allowance = some(undefined, undefined, 1, 2, 3, 50);
const hold = some('0s');

const policies = fc.record({
  mode,
  allow: some([{ tools: ['*'] }], [{ tools: ['*'] }], [{ roles: ['a'] }, { tools: ['mock/read'] }]),
  deny: seldom(fc.record({ tools, mode, when: some('args.n == 1', '"b" in caller.roles') })),
  require: seldom(fc.record({ tools, mode, arguments: some({ n: { oneOf: [1] } }) })),
  approve: weighted(
    [1, some([])],
    [2, fc.record({ tools, mode, hold, name: some('ask', 'ask', 'other') }).map((one) => [one])],
  ),
  labels: some({}, { private: ['mock/write'] }, { private: ['mock/*'] }),
  flows: fc.array(
    fc
      .tuple(
        fc.record({ tools, mode }),
        some(
          { after: { tools: ['mock/read'] } },
          { after: { tools: ['mock/write'] } },
          { requires: { tools: ['mock/read'] } },
        ),
        some({}, { effect: 'approve', hold: '0s' }),
      )
      .map((parts) => Object.assign({}, ...parts)),
    { maxLength: 1 },
  ),
  allowances: fc.record({ 'mock/*': allowance, '*': allowance }),
});

const calls = fc.record({
  who: some(0, 0, 1),
  tool: some('read', 'write', 'write', 'write', 'erase'),
  n: some(1, 1, 2),
});
/** Without a call of its own, a step repeats the latest call that was held. */
const callOrRepeat = weighted([1, calls], [1, some(undefined)]);
const votes = fc.record({
  verbs: some(['approve'], ['approve'], ['approve'], ['deny'], ['approve', 'deny']),
  repeats: some(true, true, false),
});
const step = (kind, value) => fc.record({ kind: some(kind), value });
const sequences = fc.tuple(
  step('save', policies),
  ...Array(39).fill(
    weighted(
      [8, step('call', calls)],
      [1, step('call', some(undefined))],
      [2, step('save', policies)],
      [3, step('saveAndRepeat', policies)],
      [3, step('vote', votes)],
      [1, step('callWithRevokedKey', callOrRepeat)],
      [1, step('callWhileSuspended', callOrRepeat)],
    ),
  ),
);

const isUnspent = ({ status }) => status === 'pending' || status === 'approved';

/** Takes steps in one tenant, and checks each call against explain and against what has run. */
class Run {
  /** By caller, tool and window, how many calls have run and were counted. */
  used = new Map();
  explained = [];
  ran = [];
  lastHeld = { who: 0, tool: 'write', n: 1 };
  policy;

  constructor(
    readonly setup,
    readonly callers,
    readonly seen,
  ) {}

  async save(policy) {
    const { allowances, ...document } = (this.policy = policy);
    const limits = Object.entries(allowances)
      .filter(([, count]) => count)
      .map(([pattern, count]) => [pattern, `${count}/${WINDOWS[pattern]}`]);
    await this.setup.tenant.api('PUT', '/policy', {
      ...document,
      limits: { perTool: '1000/min', tools: Object.fromEntries(limits) },
    });
  }

  async saveAndRepeat(policy) {
    await this.save(policy);
    await this.call();
  }

  async vote({ verbs, repeats }) {
    const approval = (await this.approvals()).find(isUnspent);
    if (!approval) return;
    for (const verb of approval.status === 'pending' ? verbs : ['deny'])
      expect(await this.setup[verb](approval)).toBe(verb === 'deny' ? 'denied' : 'approved');
    if (verbs.length > 1) this.seen.add('denied after approval');
    const { caller, tool, arguments: args } = approval;
    const who = this.callers.findIndex(({ id }) => id === caller.id);
    this.lastHeld = { who, tool: tool.split('/')[1], n: args.n };
    if (repeats) await this.call();
  }

  async callWithRevokedKey(call = this.lastHeld) {
    const [{ tenant }, caller] = [this.setup, this.callers[call.who]];
    await tenant.api('DELETE', `/api-keys/${caller.keyId}`);
    const own = (await this.approvals()).filter((approval) => approval.caller.id === caller.id);
    expect(own.filter(isUnspent)).toEqual([]);
    expect(await this.call(call)).toBe('unauthenticated');
    const { keyId, apiKey } = await tenant.api('POST', '/api-keys', { agentId: caller.id });
    Object.assign(caller, { keyId, apiKey });
  }

  async callWhileSuspended(call = this.lastHeld) {
    const [{ tenant }, { id }] = [this.setup, this.callers[call.who]];
    await tenant.api('POST', `/callers/${id}/suspend`, { reason: 'a drill' });
    expect(await this.call(call)).toBe('caller_suspended');
    await tenant.api('POST', `/callers/${id}/resume`);
  }

  async call(call = this.lastHeld) {
    const { who, tool, n } = call;
    const [{ tenant, server }, caller] = [this.setup, this.callers[who]];
    const asked = { caller: caller.id, tool: `mock/${tool}`, arguments: { n } };
    const before = await this.stateOf(caller);
    const explanation = await tenant.api('POST', '/policy/explain', asked);
    const code = codeOf(await caller.call(tool, { n }));
    const after = await this.stateOf(caller);

    expect(code).toBe(explanation.code ?? 'ok');
    if (code !== 'unauthenticated') this.explained.push(verdictOf(explanation));
    if (code === 'ok') this.ran.push({ name: tool, arguments: { n } });
    else expect(after.marks).toEqual(before.marks);
    expect(server.calls.map(({ message }) => message.params)).toMatchObject(this.ran);
    this.checkAllowance(call, code, explanation.rule);
    this.checkApprovals(asked, code, before.approvals, after.approvals);

    if (code === 'approval_pending') this.lastHeld = call;
    this.seen.add(code);
    if (explanation.steps.some(({ outcome }) => outcome === 'observed')) this.seen.add('observed');
    if (code === 'approval_pending' && explanation.rule.startsWith('flows'))
      this.seen.add('held by a flow');
    return code;
  }

  checkAllowance({ who, tool }, code, rule) {
    const { allowances, mode } = this.policy;
    const keyOf = (pattern) => `${who} ${tool} ${pattern}`;
    const usedOf = (pattern) => this.used.get(keyOf(pattern)) ?? 0;
    const windows = Object.keys(WINDOWS).filter((pattern) => allowances[pattern]);
    const full = windows.filter((pattern) => usedOf(pattern) >= allowances[pattern]);

    if (code === 'rate_limited') {
      expect(full.map((pattern) => `limits.tools.${pattern}`)).toContain(rule);
      this.seen.add(rule);
    }
    if (['ok', 'approval_pending'].includes(code) && mode === 'enforce') expect(full).toEqual([]);
    if (code === 'ok' && full.length === 0)
      for (const pattern of windows) this.used.set(keyOf(pattern), usedOf(pattern) + 1);
  }

  /** Only the approval of the identical call may change, and only a held call opens one. */
  checkApprovals(asked, code, before, after) {
    const isOwn = ({ caller, tool, arguments: args }) =>
      caller.id === asked.caller && tool === asked.tool && args.n === asked.arguments.n;
    const statusOf = ({ id }) => after.find((approval) => approval.id === id).status;
    const closings = {
      ok: { pending: ['void'], approved: ['used', 'void'] },
      rate_limited: { pending: ['pending'], approved: ['approved'] },
      approval_pending: { pending: ['pending', 'void'], approved: ['void'] },
    };
    for (const approval of before) {
      const [from, to] = [approval.status, statusOf(approval)];
      const mayChange = isOwn(approval) && isUnspent(approval);
      expect(mayChange ? (closings[code]?.[from] ?? ['void']) : [from]).toContain(to);
      if (from !== to) this.seen.add(`${to}, as its call ${code === 'ok' ? 'ran' : 'did not run'}`);
    }

    const held = code === 'approval_pending';
    const opened = after.slice(0, after.length - before.length);
    expect(opened.filter((approval) => !held || !isOwn(approval))).toEqual([]);
    if (held) expect(after.filter(isOwn).filter(isUnspent)).toMatchObject([{ status: 'pending' }]);
    const isDenied = before.some((approval) => isOwn(approval) && approval.status === 'denied');
    if (isDenied && this.policy.mode === 'enforce') expect(code).not.toBe('ok');
    if (code === 'approval_denied') expect(isDenied).toBe(true);
  }

  async approvals() {
    return (await this.setup.tenant.api('GET', '/approvals')).items;
  }

  async stateOf({ id }) {
    const [{ marks }, approvals] = await Promise.all([
      this.setup.tenant.api('GET', `/callers/${id}/flow`),
      this.approvals(),
    ]);
    return { marks, approvals };
  }

  /** The log names the rules that explain named, and no window has counted a call that did not run. */
  async finish() {
    const { tenant } = this.setup;
    const events = await tenant.events({ type: 'tool.call' });
    const own = events.filter(({ caller }) => this.callers.some(({ id }) => id === caller.id));
    expect(own.map(verdictOf)).toEqual(this.explained);

    for (const [who, caller] of this.callers.entries()) {
      const oneMore = (tool) =>
        Object.entries(WINDOWS).map(
          ([pattern, window]) =>
            `${(this.used.get(`${who} ${tool} ${pattern}`) ?? 0) + 1}/${window}`,
        );
      const overrides = Object.fromEntries(TOOLS.map((tool) => [`mock/${tool}`, oneMore(tool)]));
      await tenant.api('PUT', '/policy', policyOf({ limits: { overrides } }));
      for (const tool of TOOLS)
        expect([await caller.code(tool), await caller.code(tool)]).toEqual(['ok', 'rate_limited']);
    }
  }
}

/** `FUZZ_RUNS` makes it longer, and `FUZZ_SEED` different. */
export function sequenceCases(deployment, ports) {
  const { seed, numRuns } = fuzz(6);
  it(
    'in any sequence, explain foretells each call, and only a call that runs has effects',
    async () => {
      const seen = new Set();
      const property = fc.asyncProperty(sequences, fc.context(), async (steps, context) => {
        const setup = await connectAt(deployment, ports());
        const callers = [];
        for (const role of ['a', 'b'])
          callers.push(callerAt(ports(), setup.agent.url, await setup.tenant.addAgent(role)));
        const run = new Run(setup, callers, seen);
        for (const { kind, value } of steps) {
          context.log(`${kind} ${JSON.stringify(value)}`);
          await run[kind](value);
        }
        await run.finish();
      });
      await fc.assert(property, { seed, numRuns, endOnFailure: true });

      // So that a change to the generators cannot leave the property with nothing to say.
      const missing = [
        ...['ok', 'observed', 'unauthenticated', 'caller_suspended', 'tool_not_allowed'],
        ...['argument_not_allowed', 'flow_not_allowed', 'approval_pending', 'approval_denied'],
        ...['limits.tools.mock/*', 'limits.tools.*', 'held by a flow', 'denied after approval'],
        ...['used, as its call ran', 'void, as its call ran', 'void, as its call did not run'],
      ].filter((outcome) => !seen.has(outcome));
      expect(missing).toEqual([]);
    },
    numRuns * 60_000,
  );
}
