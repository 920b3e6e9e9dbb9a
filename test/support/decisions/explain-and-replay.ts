import { eventually } from '../../../tools/harness/program.js';
import { ASK, policyOf, verdictOf } from './setup.js';

const tools = ['mock/write'];

/** Explains a call twice, which would show if that spent anything, and then makes it. */
export async function agreedVerdict({ tenant, caller }, tool = 'mock/write', args = {}) {
  const explain = async () =>
    verdictOf(
      await tenant.api('POST', '/policy/explain', { caller: caller.id, tool, arguments: args }),
    );
  const explained = [await explain(), await explain()];
  const { error } = await caller.call(tool.split('/')[1], args);
  const latest = `/audit/events?type=tool.call&caller=${caller.id}&order=desc&limit=1`;
  const verdict = verdictOf(
    error ? { decision: 'deny', ...error.data } : (await tenant.api('GET', latest)).items[0],
  );
  expect(explained).toEqual([verdict, verdict]);
  return verdict;
}

export function explainCases(connect) {
  describe("explain gives the proxy's answer for a caller that", () => {
    it.each([
      ['perTool', '1/min'],
      ['perTool', '1/h'],
      ['perCaller', '1/min'],
      ['perCaller', '1/h'],
    ])('is over %s: %s', async (setting, rate) => {
      const setup = await connect({ limits: { [setting]: rate } });
      expect([await agreedVerdict(setup), await agreedVerdict(setup)]).toEqual([
        { decision: 'allow', code: null, rule: 'all' },
        { decision: 'deny', code: 'rate_limited', rule: `limits.${setting}` },
      ]);
      if (setting !== 'perCaller') return;
      // Now its latest event is one of another shape.
      await eventually(async () => (await setup.tenant.events({ type: 'request.throttled' }))[0]);
      expect(await agreedVerdict(setup)).toMatchObject({ code: 'rate_limited' });
    });

    it('waits, is approved, has used that, and is denied', async () => {
      const setup = await connect(ASK);
      const { asked, approve, deny } = setup;
      const code = async (n = 1) => (await agreedVerdict(setup, 'mock/write', { n })).code;
      expect([await code(), await code()]).toEqual(['approval_pending', 'approval_pending']);
      await approve(await asked());
      expect([await code(), await code()]).toEqual([null, 'approval_pending']);
      await deny(await asked());
      expect([await code(), await code(2)]).toEqual(['approval_denied', 'approval_pending']);
    });

    it('has as many open approvals as it may', async () => {
      const setup = await connect(ASK);
      await Promise.all(Array.from({ length: 20 }, (_, n) => setup.caller.call('write', { n })));
      expect(await agreedVerdict(setup)).toMatchObject({ code: 'rate_limited' });
    });

    it('has no key, and then a new one', async () => {
      const setup = await connect();
      await setup.revokeKey();
      expect(await agreedVerdict(setup)).toMatchObject({ code: 'unauthenticated' });
      await setup.issueKey();
      expect(await agreedVerdict(setup)).toMatchObject({ decision: 'allow' });
    });
  });

  it('explain asks nobody, marks nothing and closes nothing', async () => {
    const labelled = { labels: { private: ['mock/*'] } };
    const { tenant, caller, list, marks, save } = await connect(ASK, labelled);
    const explain = (n) =>
      tenant.api('POST', '/policy/explain', {
        caller: caller.id,
        tool: tools[0],
        arguments: { n },
      });
    await caller.call('write', { n: 1 });
    expect(await explain(2)).toMatchObject({ decision: 'hold' });
    await save(labelled);
    expect(await explain(1)).toMatchObject({ decision: 'allow' });
    expect([await list('pending'), await marks()]).toMatchObject([[{ arguments: { n: 1 } }], []]);
  });
}

export function replayCases(connect) {
  /** Counts only the calls from now on. */
  function replayer({ tenant }) {
    const from = new Date(Date.now() + 1).toISOString();
    return (...parts) => tenant.api('POST', '/policy/replay', { policy: policyOf(...parts), from });
  }
  const UNCHANGED = { newlyAllowed: 0, newlyDenied: 0, newlyHeld: 0, undetermined: 0 };

  it('replay counts a call once, however often it was repeated while it waited', async () => {
    const setup = await connect(ASK);
    const { caller, asked, approve } = setup;
    const replay = replayer(setup);
    for (let made = 0; made < 6; made++) await caller.call('write');
    expect(await replay()).toMatchObject({ calls: 1, newlyAllowed: 1, examples: [{ count: 1 }] });
    await approve(await asked());
    expect(await caller.code('write')).toBe('ok');
    expect(await replay()).toMatchObject({ calls: 1, newlyAllowed: 1 });
    await caller.call('write');
    expect(await replay()).toMatchObject({ calls: 2, newlyAllowed: 2 });
    expect(await replay(ASK)).toMatchObject({ calls: 2, ...UNCHANGED });
  });

  it('replay counts a held call once that has run under a relaxed rule', async () => {
    const setup = await connect(ASK);
    const replay = replayer(setup);
    await setup.caller.call('write');
    await setup.save();
    expect(await setup.caller.code('write')).toBe('ok');
    expect(await replay()).toMatchObject({ calls: 1 });
  });

  it.each([
    ['rate_limited', { limits: { tools: { 'mock/write': '1/h' } } }],
    ['flow_not_allowed', { flows: [{ after: { tools }, tools }] }],
  ])('replay counts a call that was %s as refused', async (code, rule) => {
    const setup = await connect(rule);
    const replay = replayer(setup);
    for (const expected of ['ok', code, code])
      expect(await setup.caller.code('write')).toBe(expected);
    expect(await replay(rule)).toMatchObject({ calls: 3, ...UNCHANGED });
    expect(await replay(rule, { deny: [{ tools }] })).toMatchObject({
      ...UNCHANGED,
      calls: 3,
      newlyDenied: 1,
    });
  });
}
