import { eventually } from '../../tools/harness/program.js';
import { withApprovals } from '../support/approvals.js';
import { acceptChanges } from '../support/changes.js';
import { useDeployment } from '../support/deployment.js';
import { mint } from '../support/mock-provider.js';
import { text, tool } from '../support/mock-server.js';
import { codeOf, RawAgent, StatelessAgent } from '../support/raw-agent.js';

const deployment = useDeployment();
const atOnce = (rule = {}, options?) => withApprovals(deployment, { hold: '0s', ...rule }, options);

describe('votes', () => {
  it("count distinct members of the rule's groups, who still have the right", async () => {
    const { tenant, agent, asked, approve, deny, addMember } = await atOnce({
      quorum: 2,
      approvers: { groups: ['finance'] },
    });
    const [first, second, third, fourth] = await Promise.all(
      ['a', 'b', 'c', 'd'].map((name) => addMember(name, 'approver', ['finance'])),
    );
    await agent.call('write');
    const approval = await asked();

    expect([await approve(approval), await deny(approval)]).toEqual(
      Array(2).fill('403 not_an_approver'),
    );
    expect(await approve(approval, first.apiKey)).toBe('pending');
    expect(await approve(approval, first.apiKey)).toBe('409 already_voted');
    await tenant.api('DELETE', `/members/${first.id}`);
    expect(await approve(approval, second.apiKey)).toBe('pending');
    expect(codeOf(await agent.call('write'))).toBe('approval_pending');
    const raced = await Promise.all([third, fourth].map(({ apiKey }) => approve(approval, apiKey)));
    expect(raced.sort()).toEqual(['409 approval_closed', 'approved']);
    expect(await tenant.events({ type: 'approval.voted' })).toHaveLength(3);
    expect(codeOf(await agent.call('write'))).toBe('ok');
  });

  it('are changed by a denial until the call has run, and the chain keeps both', async () => {
    const { tenant, agent, asked, approve, deny, addMember } = await atOnce({ quorum: 2 });
    const dee = await addMember('dee');
    const approvedBy = async (n, ...keys) => {
      await agent.call('write', { n });
      const approval = await asked();
      for (const key of keys) await approve(approval, key);
      return approval;
    };
    const view = ({ id }) => tenant.api('GET', `/approvals/${id}`);

    const stopped = await approvedBy(1, tenant.apiKey, dee.apiKey);
    expect((await view(stopped)).objections).toEqual({ approve: 'already_voted', deny: null });
    expect(await deny(stopped)).toBe('denied');
    expect([await deny(stopped), await approve(stopped), await deny(stopped, dee.apiKey)]).toEqual([
      '409 already_voted',
      '409 already_voted',
      '409 approval_closed',
    ]);
    expect(await view(stopped)).toMatchObject({
      rules: [{ approvals: 1 }],
      votes: [{ memberId: dee.id, vote: 'approved' }, { vote: 'denied' }],
    });
    const events = await tenant.events({ type: 'approval.voted' });
    expect(events.map(({ status }) => status)).toEqual(['pending', 'approved', 'denied']);

    expect(await deny(await approvedBy(2, tenant.apiKey))).toBe('denied');
    const ran = await approvedBy(3, tenant.apiKey, dee.apiKey);
    expect(codeOf(await agent.call('write', { n: 3 }))).toBe('ok');
    expect(await deny(ran)).toBe('409 approval_closed');
  });

  it('settle a quorum that a restored voter completes', async () => {
    const { tenant, agent, asked, approve, addMember } = await atOnce({ quorum: 2 });
    const dee = await addMember('dee');
    await agent.call('write');
    await approve(await asked(), dee.apiKey);
    await tenant.api('PATCH', `/members/${dee.id}`, { role: 'auditor' });
    expect([await approve(await asked()), await approve(await asked())]).toEqual([
      'pending',
      '409 already_voted',
    ]);
    await tenant.api('PATCH', `/members/${dee.id}`, { role: 'approver' });
    expect(await approve(await asked())).toBe('approved');
  });

  it('must meet every rule that selects the call', async () => {
    const rules = ['finance', 'legal'].map((name) => ({
      name,
      approvers: { groups: [name] },
      hold: '0s',
    }));
    const { agent, asked, approve, addMember } = await atOnce({}, { policy: { approve: rules } });
    await agent.call('write');
    const statuses = [];
    for (const [name, group] of Object.entries({ a: 'finance', b: 'finance', c: 'legal' }))
      statuses.push(
        await approve(await asked(), (await addMember(name, 'approver', [group])).apiKey),
      );
    expect(statuses).toEqual(['pending', 'pending', 'approved']);
  });

  it("are refused from the agent's owner, then or now", async () => {
    const { tenant, agent, credential, asked, approve, addMember } = await atOnce();
    const [before, after] = [await addMember('before'), await addMember('after')];
    await tenant.api('PATCH', `/agents/${credential.id}`, { owner: before.id });
    await agent.call('write');
    await tenant.api('PATCH', `/agents/${credential.id}`, { owner: after.id });
    for (const { apiKey } of [before, after])
      expect(await approve(await asked(), apiKey)).toBe('403 own_call');
    expect(await approve(await asked())).toBe('approved');
  });

  it('are refused from the person who called, whose single-use token is spent once', async () => {
    const { tenant, agent, asked, approve, addMember } = await withApprovals(deployment);
    const secret = 's'.repeat(32);
    await tenant.api('POST', '/issuers', {
      issuer: 'i',
      audience: 'a',
      secret,
      replay: 'single-use',
    });
    const token = mint(secret, { iss: 'i', aud: 'a', email: 'Caller@Example.com' });
    const waiting = new StatelessAgent(agent.url, token).call('write');
    expect(await approve(await asked(), (await addMember('caller')).apiKey)).toBe('403 own_call');
    await approve(await asked());
    expect(codeOf(await waiting)).toBe('ok');
  });
});

test('the approver sees all that will run, without secrets and with nothing hidden', async () => {
  const { agent, asked, tenant } = await atOnce();
  await agent.call('read');
  await tenant.events();
  const long = `${'word '.repeat(20_000)}the end`;
  await agent.call('write', {
    to: 'ab\u202Ecd',
    'k\u200B': 1,
    'k<U+200B>': 2,
    password: 'hunter2!',
    long,
  });
  const approval = await asked();
  expect(approval.arguments).toEqual({
    to: 'ab<U+202E>cd',
    'k<U+200B>': 1,
    'k<U+003C>U+200B>': 2,
    password: '[redacted]',
    long,
  });
  expect(approval).toMatchObject({
    tool: 'mock/write',
    masked: true,
    caller: { name: 'admin-agent' },
    rules: [{ rule: 'ask-first', quorum: 1, approvals: 0 }],
    threatScore: expect.any(Number),
    recentCalls: [{ tool: 'mock/read', decision: 'allow' }],
    cannotApprove: null,
  });
});

describe('an approval', () => {
  it('covers one caller, every digit, and one definition', async () => {
    const { tenant, agent, server, asked, approve } = await atOnce();
    const send = async (amount, client = agent) =>
      codeOf(
        await client.send(
          `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write","arguments":{"amount":${amount}}}}`,
        ),
      );
    await send('0.1');
    await approve(await asked());
    const other = await new RawAgent(
      agent.url,
      (await tenant.addAgent('admin')).apiKey,
    ).initialize();
    for (const code of [
      await send('0.1', other),
      await send('0.10000000000000001'),
      await send('"0.1"'),
    ])
      expect(code).toBe('approval_pending');

    server.tools = [tool('write', { description: 'Now does more.' })];
    await tenant.api('POST', '/servers/mock/refresh');
    await acceptChanges(tenant);
    expect(await send('0.1')).toBe('approval_pending');
    expect(server.calls).toEqual([]);
  });

  it('is void once the policy asks for more than it was given for', async () => {
    const { tenant, agent, document, asked, approve, list } = await atOnce();
    await agent.call('write');
    await approve(await asked());
    await tenant.api('PUT', '/policy', {
      ...document,
      approve: [{ ...document.approve[0], quorum: 2 }],
    });
    expect(codeOf(await agent.call('write'))).toBe('approval_pending');
    expect([await list('void'), await list('pending')]).toMatchObject([
      [{}],
      [{ rules: [{ quorum: 2 }] }],
    ]);
  });

  it('is void when its call runs because the policy no longer asks', async () => {
    const { tenant, agent, document, asked, list } = await withApprovals(deployment);
    const waiting = agent.call('write');
    await asked();
    await tenant.api('PUT', '/policy', { ...document, approve: [] });
    expect(codeOf(await waiting)).toBe('ok');
    expect(await list('void')).toHaveLength(1);
  });

  it('that was denied or left unused can be asked for again once it has expired', async () => {
    const { agent, asked, approve, deny, list, server } = await atOnce({ expires: '3s' });
    await agent.call('write', { n: 1 });
    await deny(await asked());
    await agent.call('write', { n: 2 });
    await approve(await asked());
    await eventually(async () => (await list('expired')).length);
    for (const n of [1, 2])
      expect(codeOf(await agent.call('write', { n }))).toBe('approval_pending');
    expect(server.calls).toEqual([]);
  });

  it("lasts through the server's questions, until it would have expired", async () => {
    const inputRequests = { sure: { method: 'elicitation/create', params: { message: 'Sure?' } } };
    const answer = ({ params }) =>
      params.inputResponses
        ? text('done')
        : { resultType: 'input_required', inputRequests, requestState: 'x' };
    const setup = await atOnce(
      { expires: '4s' },
      { stateless: true, handlers: { 'tools/call': answer } },
    );
    const agent = new StatelessAgent(setup.agent.url, setup.credential.apiKey);
    async function begin() {
      await agent.call('write');
      const approval = await setup.asked();
      await setup.approve(approval);
      const { requestState } = (await agent.call('write')).result;
      const params = {
        name: 'write',
        arguments: {},
        requestState,
        inputResponses: { sure: { action: 'accept' } },
      };
      return { ...approval, goOn: async () => codeOf(await agent.request('tools/call', params)) };
    }
    expect(await (await begin()).goOn()).toBe('ok');
    const late = await begin();
    await eventually(() => Date.now() > Date.parse(late.expiresAt));
    expect(await late.goOn()).toBe('approval_pending');
  });
});

describe('a waiting call', () => {
  it('is refused by a denial, even if its rule has stopped asking', async () => {
    const until = Date.now() + 3000;
    const { agent, asked, deny, server } = await withApprovals(deployment, {
      when: `now < timestamp("${new Date(until).toISOString()}")`,
    });
    const waiting = agent.call('write');
    const approval = await asked();
    await eventually(() => Date.now() > until);
    await deny(approval);
    expect([codeOf(await waiting), server.calls]).toEqual(['approval_denied', []]);
  });

  it('spends its limit once, however often it is repeated', async () => {
    const { agent, asked, approve } = await withApprovals(
      deployment,
      { hold: '100ms' },
      { policy: { limits: { perTool: '1/min' } } },
    );
    for (let repeat = 0; repeat < 3; repeat++)
      expect(codeOf(await agent.call('write'))).toBe('approval_pending');
    await approve(await asked());
    expect([codeOf(await agent.call('write')), codeOf(await agent.call('write'))]).toEqual([
      'ok',
      'rate_limited',
    ]);
  });

  it('is refused when its key is revoked', async () => {
    const { tenant, agent, credential, asked } = await withApprovals(deployment);
    const waiting = agent.call('write');
    await asked();
    await tenant.api('DELETE', `/api-keys/${credential.keyId}`);
    expect(codeOf(await waiting)).toBe('credential_revoked');
  });

  it('never runs once its client has gone', async () => {
    const { agent, asked, approve, story, server } = await withApprovals(deployment);
    const leave = new AbortController();
    agent.call('write', {}, { signal: leave.signal }).catch(() => undefined);
    const approval = await asked();
    leave.abort();
    await approve(approval);
    await eventually(async () => (await story(approval.callId)).outcome === 'not_run');
    expect(server.calls).toEqual([]);
  });

  it('is refused if a flow rule has come to forbid it', async () => {
    const flows = [{ after: { tools: ['mock/read'] }, tools: ['mock/write'] }];
    const { agent, asked, approve } = await withApprovals(deployment, {}, { policy: { flows } });
    const waiting = agent.call('write');
    const approval = await asked();
    await agent.call('read');
    await approve(approval);
    expect(codeOf(await waiting)).toBe('flow_not_allowed');
  });
});

test('a flow may ask for approval, and a held call leaves no mark until it runs', async () => {
  const flows = [
    {
      name: 'after-reading',
      after: { tools: ['mock/read'] },
      tools: ['mock/write'],
      effect: 'approve',
      hold: '0s',
    },
    { after: { tools: ['mock/write'] }, tools: ['mock/erase'] },
  ];
  const { agent, asked, approve } = await atOnce({}, { policy: { flows, approve: [] } });
  const codes = async (...names) => {
    const found = [];
    for (const name of names) found.push(codeOf(await agent.call(name)));
    return found.join(' ');
  };
  expect(await codes('read', 'write', 'erase')).toBe('ok approval_pending ok');
  expect((await asked()).rules).toMatchObject([
    { rule: 'after-reading', because: expect.stringContaining('mock/read') },
  ]);
  await approve(await asked());
  expect(await codes('write', 'erase')).toBe('ok flow_not_allowed');
});

test('a caller cannot flood its approvers, or ask about more than they are shown', async () => {
  const { agent, list, deny, tenant } = await atOnce();
  const huge = await agent.call('write', { text: 'word '.repeat(250_000) });
  expect(codeOf(huge)).toBe('argument_not_allowed');
  const replies = await Promise.all(
    Array.from({ length: 25 }, (_, n) => agent.call('write', { n })),
  );
  expect(replies.map(codeOf).filter((code) => code === 'rate_limited')).toHaveLength(5);
  const pending = await list('pending');
  expect(pending).toHaveLength(20);
  const { items, nextCursor } = await tenant.api('GET', '/approvals?limit=15');
  const rest = await tenant.api('GET', `/approvals?cursor=${nextCursor}`);
  expect([...items, ...rest.items].map(({ id }) => id)).toEqual(pending.map(({ id }) => id));
  await deny(pending[0]);
  expect(codeOf(await agent.call('write', { n: 99 }))).toBe('approval_pending');
});

test('a condition that fails asks, and an observed rule only records', async () => {
  const { tenant, agent, document, list } = await atOnce({ when: 'args.amount > 100' });
  expect(codeOf(await agent.call('write', { amount: 100 }))).toBe('ok');
  expect(codeOf(await agent.call('write', { amount: 'many' }))).toBe('approval_pending');
  await tenant.api('PUT', '/policy', { ...document, mode: 'observe' });
  expect(codeOf(await agent.call('write', { amount: 101 }))).toBe('ok');
  expect((await tenant.events({ type: 'tool.call' })).at(-1)).toMatchObject({
    decision: 'allow',
    observed: [{ decision: 'hold', rule: 'ask-first' }],
  });
  expect(await list('pending')).toHaveLength(1);
});
