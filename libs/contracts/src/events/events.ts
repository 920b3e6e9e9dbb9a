import { z } from 'zod';
import type { EventType } from '#libs/contracts/event-types';
import * as part from './parts.js';

const { text, texts, number, flag, seq, by, findings, tools, quotas } = part;
const { agent, member, issuer, provider, server, connector, toolset, webhook, schedule, siem } =
  part;

interface Contract<Outcome extends string, Shape extends z.ZodRawShape> {
  /** An outcome outlives the detail, so it holds nothing personal. */
  readonly outcomes: readonly Outcome[];
  readonly detail: z.ZodObject<Shape>;
}

const event = <const Outcome extends string, Shape extends z.ZodRawShape>(
  outcomes: readonly Outcome[],
  shape: Shape,
): Contract<Outcome, Shape> => ({ outcomes, detail: z.object(shape) });

/** Something was done. It has `by`, unless Gatehouse did it of its own accord. */
const change = <Shape extends z.ZodRawShape>(
  shape: Shape,
): Contract<'success', Shape & { by: z.ZodOptional<typeof by> }> =>
  event(['success'], { ...shape, by: by.optional() });

const call = event(['allow', 'deny', 'hold'], part.call.shape);
const result = event(
  [
    'success',
    'tool_error',
    'rpc_error',
    'input_required',
    'withheld',
    'cancelled',
    'not_run',
    'unknown',
  ],
  part.result.shape,
);
const callKeys = { callId: true, session: true, tool: true } as const;
const ofCall = part.call.pick(callKeys);
const taskInput = part.call.pick({
  ...callKeys,
  threatScore: true,
  findings: true,
  alert: true,
  address: true,
  inputResponses: true,
});
const rejection = event(['refused'], part.rejection.shape);

const maybe = text.optional();
const membership = { member, cause: maybe };
const suspension = change({
  agent: agent.optional(),
  person: z.object({ id: text, suspended: flag }).optional(),
  reason: maybe,
});
const apiKey = { keyId: text, agentId: text.nullish(), memberId: text.nullish() };
const approval = {
  approvalId: text,
  callId: text.describe('Of the call that asked first'),
  callerId: text,
};
const account = { accountId: text, server: text, holderId: text, linkedBy: text };
const overrides = part.annotations.partial();
const report = { reportId: text, format: text };
const retention = { days: number, legalHold: text.nullable() };
const verdict = { status: text, firstBadSeq: number.nullable() };

/** The outcomes and the detail of each type of event. Released events must keep fitting. */
export const EVENTS = {
  'tool.call': call,
  'tool.result': result,
  'tool.input': event(['success'], taskInput.shape),
  'tool.left_running': event(['unknown'], ofCall.shape),
  'resource.read': call,
  'resource.subscribe': call,
  'resource.result': result,
  'prompt.get': call,
  'prompt.result': result,
  'auth.failed': rejection,
  'request.throttled': rejection,
  'request.refused': rejection,
  'tenant.created': change({ slug: text, name: text }),
  'tenant.suspended': change({ slug: text, reason: text }),
  'tenant.resumed': change({ slug: text, reason: maybe }),
  'tenant.quotas_set': change({ slug: text, quotas, before: quotas }),
  'member.created': change({ ...membership, keyId: maybe }),
  'member.updated': change({
    ...membership,
    before: member.optional(),
    revokedKeys: texts.optional(),
  }),
  'member.removed': change(membership),
  'agent.created': change({ agent, keyId: text }),
  'agent.updated': change({ agent, before: agent }),
  'agent.removed': change({ agent }),
  'caller.suspended': suspension,
  'caller.resumed': suspension,
  'api_key.created': change({ ...apiKey, expiresIn: text.nullish() }),
  'api_key.rotated': change({
    ...apiKey,
    replaces: text,
    overlap: text,
    expiresIn: text.nullish(),
  }),
  'api_key.revoked': change(apiKey),
  'key.rotated': change({ purpose: text, keyId: text, replaces: text.nullable(), trigger: text }),
  'key.retired': change({ purpose: text, keyId: text, cause: text, erased: flag }),
  'key.scheduled': change({ purpose: text, every: text.nullable(), before: text.nullable() }),
  'master_key.rotated': change({ fingerprint: text, replaces: text }),
  'webhook.secret_rotated': change({ webhook, overlap: text }),
  'issuer.created': change({ issuer }),
  'issuer.updated': change({ issuer, before: issuer, keysReplaced: flag }),
  'issuer.removed': change({ issuer }),
  'login_provider.updated': change({ provider, secretChanged: flag, before: provider.nullable() }),
  'login_provider.removed': change({ provider }),
  'login.succeeded': change({
    via: maybe.describe('key; a company login has the other fields in its place'),
    loginId: maybe,
    issuer: maybe,
    subject: maybe,
    email: text.nullish(),
    emailVerified: flag.optional(),
    groups: texts.optional(),
    address: maybe,
    refreshable: flag.optional(),
  }),
  'login.signed_out': event(['success'], { loginId: maybe, keyId: maybe }),
  'login.ended': event(['success'], { loginId: text, cause: text }),
  'oauth.granted': event(['success'], {
    grantId: text,
    loginId: text,
    clientId: text,
    clientName: maybe,
    redirectUri: text,
    resources: texts,
  }),
  'oauth.revoked': event(['success'], { grantId: maybe, tokenId: maybe }),
  'person.offboarded': change({
    email: text,
    matched: flag.optional().describe('False if no known person, member or agent was theirs'),
    people: texts,
    member: text.nullable(),
    logins: texts,
    grants: number,
    apiKeys: texts,
    linkedAccounts: texts,
    approvals: texts,
    agents: texts,
    reason: maybe,
  }),
  'person.reinstated': change({ email: text, reason: maybe }),
  'scim_token.created': change({ scimToken: part.scimToken }),
  'scim_token.revoked': change({ scimToken: part.scimToken }),
  'scim_user.created': change({ user: part.scimUser }),
  'scim_user.updated': change({ user: part.scimUser, before: part.scimUser, changed: texts }),
  'scim_user.removed': change({ user: part.scimUser }),
  'scim_group.created': change({ group: part.scimGroup }),
  'scim_group.updated': change({ group: part.scimGroup, before: part.scimGroup }),
  'scim_group.members_changed': change({
    group: part.scimGroup,
    addedUsers: texts.describe('Up to 1,000 ids. A larger change takes several events.'),
    removedUsers: texts,
  }),
  'scim_group.removed': change({ group: part.scimGroup }),
  'provisioning.reset': change({ userCount: number, groupCount: number }),
  'flow.marked': event(['untrusted'], { server: text, findings }),
  'flow.viewed': change({ callerId: text }),
  'flow.cleared': change({
    callerId: text,
    reason: maybe,
    marks: z.array(z.object({ kind: text, name: text, callId: text.nullable(), markedAt: text })),
  }),
  'approval.requested': event(['pending'], {
    ...approval,
    tool: text,
    toolDigest: maybe,
    caller: part.caller,
    rules: z.array(
      z.object({ rule: text, quorum: number, groups: texts.optional(), login: maybe }),
    ),
    expiresAt: text,
  }),
  'approval.voted': event(['approved', 'denied'], {
    ...approval,
    tool: text,
    status: text.describe('Of the approval, after this vote'),
    reason: text.nullable(),
    by,
  }),
  'approval.used': event(['used'], { ...approval, usedBy: text.describe('The call that ran') }),
  'approval.expired': event(['expired'], approval),
  'approval.voided': event(['void'], { ...approval, cause: text }),
  'server.created': change({ server, tools, views: tools.optional() }),
  'server.updated': change({
    server,
    before: server.optional(),
    changed: texts.optional(),
    removedTools: texts.optional(),
  }),
  'server.removed': change({ server }),
  'server.refreshed': change({ server, removedTools: texts, tools: tools.optional() }),
  'server.home_reset': change({
    server: text,
    home: z.object({
      id: text,
      caller: z.object({ id: text, name: text }).nullable(),
      bytes: number,
      files: number,
    }),
  }),
  'server.credential_rotated': change({ server: text, credentials: texts }),
  'server.certificate_expiring': event(['noticed'], {
    server: text,
    certificate: z.object({
      field: text.describe('ca or cert'),
      subject: text,
      issuer: text,
      fingerprint: text,
      validFrom: text,
      expiresAt: text,
    }),
  }),
  'account.linked': change({
    ...account,
    issuer: text,
    refreshable: flag,
    replaces: flag,
    addedScopes: z
      .array(text)
      .optional()
      .describe('Scopes that the server asked for, beyond those in its settings'),
  }),
  'account.unlinked': change({ ...account, cause: text }),
  'account.expired': event(['failure'], { accountId: text, server: text, cause: text }),
  'account.failed': event(['failure'], { server: text, during: text, cause: text }),
  'tool.annotated': change({ tool: text, overrides, before: overrides }),
  'tool.changed': event(['noticed'], {
    server: text,
    count: z.int().optional(),
    tools: tools.optional().describe('The first 100'),
    instructions: z.object({ digest: text, findings }).optional(),
  }),
  'tool.accepted': change({ server: text, tools }),
  'connector.created': change({ connector, tokenId: text }),
  'connector.token_rotated': change({ connector, tokenId: text, replaces: texts, overlap: text }),
  'connector.revoked': change({ connector, tokenIds: texts }),
  'connector.removed': change({ connector }),
  'connector.connected': change({
    connector,
    tokenId: text,
    address: text,
    instance: text,
    version: text,
    origins: texts,
  }),
  'connector.disconnected': change({ connector, lastSeenAt: text }),
  'toolset.created': change({ toolset }),
  'toolset.updated': change({ toolset, before: toolset }),
  'toolset.removed': change({ toolset }),
  'policy.updated': change({ policyVersion: number, sha256: text, restores: number.optional() }),
  'webhook.created': change({ webhook }),
  'webhook.updated': change({ webhook, before: webhook, urlReplaced: flag }),
  'webhook.removed': change({ webhook }),
  'webhook.tested': change({ webhook, deliveryId: text }),
  'webhook.disabled': event(['success'], { webhook, cause: text }),
  'report.requested': change({ ...report, from: maybe, to: maybe, scheduleId: maybe }),
  'report.created': event(['success'], {
    ...report,
    events: number,
    bytes: number,
    sha256: text,
    chain: z.object(verdict),
  }),
  'report.failed': event(['failure'], { ...report, error: text }),
  'report.downloaded': change({ reportId: text }),
  'report.deleted': change({ reportId: text }),
  'schedule.created': change({ schedule }),
  'schedule.updated': change({ schedule, before: schedule }),
  'schedule.removed': change({ schedule }),
  'schedule.skipped': event(['failure'], { scheduleId: text, from: text, to: text }),
  'siem.created': change({ siem }),
  'siem.updated': change({
    siem,
    before: siem,
    start: z.union([text, number]).optional(),
    urlReplaced: flag,
    headersReplaced: flag,
    oauthReplaced: flag.optional(),
    dismissUpTo: number.optional(),
    dismissed: number.optional().describe('How many rejected events were given up on'),
  }),
  'siem.removed': change({ siem }),
  'siem.failing': event(['failure'], {
    siem,
    cause: text.describe('failures, or rejected if the receiver refuses single events'),
    reason: text,
  }),
  'retention.updated': change({ ...retention, before: z.object(retention) }),
  'erasure.requested': change({ erasureId: text, reason: text }),
  'audit.erased': event(['success'], {
    count: z.int().optional(),
    ranges: z.array(z.tuple([seq, seq])).describe('Both ends are included, in ascending order'),
    cause: text,
    reason: text.nullable(),
    by: by.extend({ id: text.nullable() }),
    erasureId: maybe,
  }),
  'audit.gap': event(['lost'], {
    from: seq,
    to: seq,
    reason: text,
    checkpoint: part.checkpoint,
    signedUntil: maybe.describe('The latest time on a checkpoint that the database lacked'),
  }),
  'audit.verified': event(['intact', 'gap', 'broken'], {
    ...verdict,
    verificationId: text,
    trigger: text,
    records: number,
    reason: text.nullable(),
  }),
  'audit.intake_rejected': event(['failure'], { cause: text, eventId: text, sha256: text }),
  'audit.head_mismatch': event(['failure'], { expectedSeq: number.nullable() }),
} satisfies Record<EventType, Contract<string, z.ZodRawShape>>;

type DeepReadonly<Value> = unknown extends Value
  ? Value
  : { readonly [Key in keyof Value]: DeepReadonly<Value[Key]> };

export type DetailOf<Type extends EventType> = DeepReadonly<
  z.infer<(typeof EVENTS)[Type]['detail']>
>;

export type OutcomeOf<Type extends EventType> = (typeof EVENTS)[Type]['outcomes'][number];

/** An event to record. Only the compiler checks it, so the path of a call pays nothing. */
export type AuditEvent<Types extends EventType = EventType> = {
  [Type in Types]: {
    readonly type: Type;
    /** A member's or a caller's id; null for Gatehouse itself, or for someone unknown. */
    readonly actor: string | null;
    readonly outcome: OutcomeOf<Type>;
    /** Its `callId`, `session` and `tool` can be searched for. */
    readonly detail: DetailOf<Type>;
  };
}[Types];

/** The types that a member's or the operator's change can have. */
export type ChangeType = {
  [Type in EventType]: 'success' extends OutcomeOf<Type>
    ? 'by' extends keyof DetailOf<Type>
      ? Type
      : never
    : never;
}[EventType];

export type Signature = DeepReadonly<z.infer<typeof by>>;
