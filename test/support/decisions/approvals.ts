import { eventually } from '../../../tools/harness/program.js';
import { mint } from '../mock-provider.js';
import { codeOf, textOf } from '../raw-agent.js';
import { ASK } from './setup.js';

const tools = ['mock/write'];
const asking = (rule) => ({ approve: [{ ...ASK.approve[0], ...rule }] });

/** The approval that a call of `write` asks for, approved if the status says so. */
async function open({ caller, asked, approve }, status = 'pending', args = {}) {
  expect(await caller.code('write', args)).toBe('approval_pending');
  const approval = await asked();
  if (status === 'approved') expect(await approve(approval)).toBe('approved');
  return approval;
}

async function expectVoid({ tenant, approve, deny }, approval, cause) {
  const { status, voidCause } = await tenant.api('GET', `/approvals/${approval.id}`);
  expect([status, voidCause]).toEqual(['void', expect.stringMatching(cause)]);
  expect(await deny(approval)).toBe('409 approval_closed');
  expect(await approve(approval)).toMatch(/^409/);
  expect(await tenant.events({ type: 'approval.voided' })).toMatchObject([
    { approvalId: approval.id, cause: voidCause },
  ]);
}

const NOT_ASKED = /no longer/;
const REFUSALS = [
  ['tool_not_allowed', { deny: [{ tools }] }],
  ['argument_not_allowed', { require: [{ tools, arguments: { n: { oneOf: [1] } } }] }],
  ['flow_not_allowed', { flows: [{ tools, requires: { tools: ['mock/erase'] } }] }],
];

export function closingCases(connect) {
  describe.each(['pending', 'approved'])('an approval that is %s is void', (status) => {
    it('once its call has run under a relaxed rule, and cannot run it again', async () => {
      const setup = await connect(ASK);
      const { caller, save, runs } = setup;
      const approval = await open(setup, status);
      await save();
      expect(await caller.code('write')).toBe('ok');
      await expectVoid(setup, approval, NOT_ASKED);
      const [ran] = await setup.tenant.events({ decision: 'allow' });
      expect([ran.approval, ran.voidedApproval]).toEqual([undefined, approval.id]);
      await save(ASK);
      expect([await caller.code('write'), runs()]).toEqual(['approval_pending', 1]);
    });

    it.each(REFUSALS)('once its call is refused as %s', async (code, rule) => {
      const setup = await connect(ASK);
      const approval = await open(setup, status);
      await setup.save(ASK, rule);
      expect(await setup.caller.code('write')).toBe(code);
      await expectVoid(setup, approval, /refus/);
    });

    it('as soon as the key that asked is revoked, and no other key', async () => {
      const setup = await connect(ASK);
      const { tenant, caller, statusOf, revokeKey, issueKey } = setup;
      const approval = await open(setup, status);
      const spare = await tenant.api('POST', '/api-keys', { agentId: caller.id });
      await tenant.api('DELETE', `/api-keys/${spare.keyId}`);
      expect(await statusOf(approval)).toBe(status);
      await revokeKey();
      await expectVoid(setup, approval, /key.*revoked/);
      await issueKey();
      expect(await caller.code('write')).toBe('approval_pending');
    });
  });

  it('an approval outlasts the rotation of its key, unless there is no overlap', async () => {
    const setup = await connect(ASK);
    const { tenant, caller, statusOf } = setup;
    const approval = await open(setup);
    const rotate = (overlap) => tenant.api('POST', `/api-keys/${caller.keyId}/rotate`, { overlap });
    await rotate('1h');
    expect(await statusOf(approval)).toBe('pending');
    await rotate('0s');
    await expectVoid(setup, approval, /key.*revoked/);
  });

  it('an approval is void once its call has run with claims that no rule asks about', async () => {
    const setup = await connect(asking({ when: 'caller.claims.trainee' }));
    const { tenant, caller } = setup;
    const secret = 's'.repeat(32);
    await tenant.api('POST', '/issuers', { issuer: 'i', audience: 'a', secret });
    const tokenOf = (trainee) => mint(secret, { iss: 'i', aud: 'a', sub: 'ada', trainee });
    caller.apiKey = tokenOf(true);
    const approval = await open(setup);
    caller.apiKey = tokenOf(false);
    expect(await caller.code('write')).toBe('ok');
    await expectVoid(setup, approval, NOT_ASKED);
  });

  it('an approval stays open when other calls run, or are refused', async () => {
    const setup = await connect(ASK);
    const { caller, bystander, save, statusOf } = setup;
    const approval = await open(setup, 'pending', { n: 1 });
    await save({ deny: [{ tools, when: 'args.n == 3' }] });
    expect([
      await caller.code('write', { n: 2 }),
      await caller.code('write', { n: 3 }),
      await caller.code('erase', { n: 1 }),
      await bystander.code('write', { n: 1 }),
    ]).toEqual(['ok', 'tool_not_allowed', 'ok', 'ok']);
    expect(await statusOf(approval)).toBe('pending');
  });

  it("a person's denial stands when the rule is relaxed, or the key replaced", async () => {
    const setup = await connect(ASK);
    const { caller, deny, save, statusOf, revokeKey, issueKey, runs } = setup;
    const approval = await open(setup);
    await deny(approval);
    await save();
    const codes = await caller.atEach({ name: 'write', arguments: {} });
    await revokeKey();
    await issueKey();
    codes.push(await caller.code('write'));
    expect(new Set(codes)).toEqual(new Set(['approval_denied']));
    expect([await statusOf(approval), runs()]).toEqual(['denied', 0]);
  });
}

/** Each waits three seconds. */
export function lapsingCases(connect) {
  const until = (time) => eventually(() => Date.now() > Date.parse(time));

  it('an approval is void once its call has run at a time that no rule asks about', async () => {
    const setup = await connect();
    const end = new Date(Date.now() + 3000).toISOString();
    await setup.save(asking({ when: `now < timestamp("${end}")` }));
    const approval = await open(setup);
    await until(end);
    expect(await setup.caller.code('write')).toBe('ok');
    await expectVoid(setup, approval, NOT_ASKED);
  });

  it('a repeat after expiry is told that nobody answered, if nobody did', async () => {
    const setup = await connect(asking({ expires: '3s' }));
    const { caller, deny, asked, list } = setup;
    const saysSo = async (n) => {
      const reply = await caller.call('write', { n });
      expect(codeOf(reply)).toBe('approval_pending');
      return textOf(reply).includes('nobody answered');
    };
    await open(setup, 'approved', { n: 'approved' });
    await deny(await open(setup, 'pending', { n: 'denied' }));
    expect([await saysSo('unnoticed'), await saysSo('noticed')]).toEqual([false, false]);
    await until((await asked()).expiresAt);

    // Reading the list closes what has expired. Before that, the repeat itself has to.
    expect(await saysSo('unnoticed')).toBe(true);
    expect(await list('expired')).toHaveLength(3);
    expect(await saysSo('noticed')).toBe(true);
    for (const n of ['approved', 'denied', 'new']) expect(await saysSo(n)).toBe(false);
  });
}

export function stoppingCases(connect) {
  it.each(['had approved', 'had not voted'])(
    'an approved call is stopped by a member who %s',
    async (who) => {
      const setup = await connect(asking({ quorum: 2 }));
      const { caller, approve, deny, addMember, runs } = setup;
      const [ada, bob] = [await addMember('ada'), await addMember('bob')];
      const approval = await open(setup, 'pending', { amount: 9000 });
      for (const { apiKey } of [ada, bob]) await approve(approval, apiKey);
      const key = who === 'had approved' ? ada.apiKey : undefined;
      expect(await deny(approval, key, 'a zero too many')).toBe('denied');

      const repeat = await caller.call('write', { amount: 9000 });
      expect([codeOf(repeat), runs()]).toEqual(['approval_denied', 0]);
      expect(textOf(repeat)).toContain('a zero too many');
    },
  );

  it('a denial that races the approved call either stops it, or is told that it ran', async () => {
    const setup = await connect(ASK);
    const { caller, deny, statusOf, runs } = setup;
    for (let n = 0; n < 5; n++) {
      const [approval, before] = [await open(setup, 'approved', { n }), runs()];
      const raced = await Promise.all([caller.code('write', { n }), deny(approval)]);
      expect([
        ['ok', '409 approval_closed', 'used', 1],
        ['approval_denied', 'denied', 'denied', 0],
      ]).toContainEqual([...raced, await statusOf(approval), runs() - before]);
    }
  });
}
