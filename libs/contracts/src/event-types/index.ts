/** What an event did, in the terms of OCSF. A tool may do anything, so its call is Other. */
export type Activity = 'Create' | 'Read' | 'Update' | 'Delete' | 'Other';

type Words = readonly [label: string, activity: Activity, description: string];

/** Every type of audit event. This module has no zod, so that the console and the CLI can load it. */
const WORDS = {
  'tool.call': ['Tool call', 'Other', 'A call of a tool was allowed, refused or held'],
  'tool.result': ['Tool result', 'Other', 'An allowed call of a tool ended'],
  'tool.input': ['Task input', 'Other', "Answers to a task's questions passed the checks"],
  'tool.left_running': ['Task left running', 'Other', 'A proxy stopped, and its task runs on'],
  'resource.read': ['Resource read', 'Read', 'A read of a resource was decided'],
  'resource.subscribe': ['Resource subscription', 'Read', 'A subscription was decided'],
  'resource.result': ['Resource result', 'Read', 'An allowed read or subscription ended'],
  'prompt.get': ['Prompt request', 'Read', 'A request for a prompt was decided'],
  'prompt.result': ['Prompt result', 'Read', 'An allowed request for a prompt ended'],
  'auth.failed': ['Authentication failed', 'Other', 'A credential or a login was refused'],
  'request.throttled': ['Request throttled', 'Other', 'A request got the status 429'],
  'request.refused': ['Request refused', 'Other', 'A request was turned away for another cause'],
  'tenant.created': ['Tenant created', 'Create', 'The tenant was made, with its first owner'],
  'tenant.suspended': ['Tenant suspended', 'Update', 'The operator suspended the tenant'],
  'tenant.resumed': ['Tenant resumed', 'Update', 'The operator lifted the suspension'],
  'tenant.quotas_set': ['Quotas set', 'Update', 'The operator set the quotas'],
  'member.created': ['Member added', 'Create', 'A member or a company login added a member'],
  'member.updated': ['Member updated', 'Update', 'The role or groups of a member changed'],
  'member.removed': ['Member removed', 'Delete', 'A member was removed, with their keys'],
  'agent.created': ['Agent added', 'Create', 'An agent was added, with its first key'],
  'agent.updated': ['Agent updated', 'Update', 'The name, roles or owner of an agent changed'],
  'agent.removed': ['Agent removed', 'Delete', 'An agent was removed, with its keys'],
  'caller.suspended': ['Caller suspended', 'Update', 'An agent or a person was suspended'],
  'caller.resumed': ['Caller resumed', 'Update', 'The suspension of a caller was lifted'],
  'api_key.created': ['API key created', 'Create', 'An agent or a member got another key'],
  'api_key.rotated': ['API key rotated', 'Update', 'A new key replaced an old one'],
  'api_key.revoked': ['API key revoked', 'Delete', 'A key stopped working'],
  'key.rotated': ['Key rotated', 'Update', 'A key of the tenant was replaced'],
  'key.retired': ['Key retired', 'Update', 'A replaced key of the tenant went out of use'],
  'key.scheduled': ['Key rotation scheduled', 'Update', 'The period of a key was set'],
  'master_key.rotated': ['Master key rotated', 'Update', 'The master key was replaced'],
  'webhook.secret_rotated': ['Webhook secret rotated', 'Update', 'A new secret signs it'],
  'issuer.created': ['Issuer added', 'Create', 'An issuer of tokens is trusted from now on'],
  'issuer.updated': ['Issuer updated', 'Update', 'The settings or keys of an issuer changed'],
  'issuer.removed': ['Issuer removed', 'Delete', 'An issuer is no longer trusted'],
  'login_provider.updated': ['Login provider updated', 'Update', 'Company login was set'],
  'login_provider.removed': ['Login provider removed', 'Delete', 'Company login was ended'],
  'login.succeeded': ['Signed in', 'Other', 'Someone signed in with company login or a key'],
  'login.signed_out': ['Signed out', 'Other', 'Someone signed out of a browser'],
  'login.ended': ['Login ended', 'Other', 'Someone lost their company login'],
  'oauth.granted': ['Client granted access', 'Create', 'A person let an MCP client in'],
  'oauth.revoked': ['Client access revoked', 'Delete', 'A grant or a token was revoked'],
  'person.offboarded': ['Person offboarded', 'Delete', 'A person lost all access'],
  'person.reinstated': ['Person reinstated', 'Update', 'Their offboarding was lifted'],
  'scim_token.created': ['SCIM token created', 'Create', 'An owner made a SCIM token'],
  'scim_token.revoked': ['SCIM token revoked', 'Delete', 'A SCIM token stopped working'],
  'scim_user.created': ['User provisioned', 'Create', 'The identity provider added a user'],
  'scim_user.updated': ['Provisioned user updated', 'Update', 'The provider changed a user'],
  'scim_user.removed': ['Provisioned user removed', 'Delete', 'The provider deleted a user'],
  'scim_group.created': ['Group provisioned', 'Create', 'The identity provider added a group'],
  'scim_group.updated': ['Provisioned group updated', 'Update', 'The provider renamed a group'],
  'scim_group.members_changed': ['Group members changed', 'Update', 'Users joined or left a group'],
  'scim_group.removed': ['Provisioned group removed', 'Delete', 'The provider deleted a group'],
  'provisioning.reset': ['Provisioning reset', 'Delete', 'All that was provisioned was forgotten'],
  'flow.marked': ['Caller marked untrusted', 'Update', 'Text from a server marked a caller'],
  'flow.viewed': ['Flow state viewed', 'Read', 'A member read the marks of a caller'],
  'flow.cleared': ['Flow state cleared', 'Delete', 'A member cleared the marks of a caller'],
  'approval.requested': ['Approval requested', 'Create', 'A call waits for approval'],
  'approval.voted': ['Vote cast', 'Update', 'A member approved or denied a call'],
  'approval.used': ['Approval used', 'Update', 'The approved call ran'],
  'approval.expired': ['Approval expired', 'Update', 'It was not used in time'],
  'approval.voided': ['Approval voided', 'Update', 'It was ended before its use'],
  'server.created': ['Server added', 'Create', 'A server was added, and its tools pinned'],
  'server.updated': ['Server updated', 'Update', 'Its settings changed, or a tool was removed'],
  'server.removed': ['Server removed', 'Delete', 'A server was removed, with its tools'],
  'server.refreshed': ['Server refreshed', 'Update', 'A member had its tools read again'],
  'server.home_reset': [
    'Server home reset',
    'Delete',
    'The files of one of its homes were deleted',
  ],
  'server.credential_rotated': ['Server credential rotated', 'Update', 'It has a new secret'],
  'server.certificate_expiring': [
    'Certificate expiring',
    'Other',
    "A certificate in a server's tls is about to expire",
  ],
  'account.linked': ['Account linked', 'Create', 'A person linked an account at a server'],
  'account.unlinked': ['Account unlinked', 'Delete', 'The link to an account was removed'],
  'account.expired': ['Account expired', 'Update', 'The provider ended the grant of an account'],
  'account.failed': ['Account failed', 'Other', 'Linking, renewing or revoking failed'],
  'tool.annotated': ['Tool annotated', 'Update', 'An admin overrode the annotations of a tool'],
  'tool.changed': ['Tool definition changed', 'Update', 'A server changed what it offers'],
  'tool.accepted': ['Tool definition accepted', 'Update', 'An admin pinned what waited'],
  'connector.created': ['Connector added', 'Create', 'A connector was added, with its first token'],
  'connector.token_rotated': ['Connector token rotated', 'Update', 'It was given a new token'],
  'connector.revoked': ['Connector revoked', 'Update', 'All its tokens were revoked'],
  'connector.removed': ['Connector removed', 'Delete', 'A connector was removed, with its tokens'],
  'connector.connected': ['Connector connected', 'Other', 'An instance opened a connection'],
  'connector.disconnected': ['Connector disconnected', 'Other', 'Its last instance went away'],
  'toolset.created': ['Toolset added', 'Create', 'Some tools were given a URL of their own'],
  'toolset.updated': ['Toolset updated', 'Update', 'Its patterns or its mode changed'],
  'toolset.removed': ['Toolset removed', 'Delete', 'A toolset was removed, and its sessions ended'],
  'policy.updated': ['Policy updated', 'Update', 'A version of the policy was saved'],
  'webhook.created': ['Webhook added', 'Create', 'A webhook was added'],
  'webhook.updated': ['Webhook updated', 'Update', 'The settings of a webhook changed'],
  'webhook.removed': ['Webhook removed', 'Delete', 'A webhook was removed'],
  'webhook.tested': ['Webhook tested', 'Other', 'A member sent a test message'],
  'webhook.disabled': ['Webhook disabled', 'Update', 'Its receiver said that it is gone'],
  'report.requested': ['Report requested', 'Create', 'A member or a schedule asked for one'],
  'report.created': ['Report created', 'Create', 'A report was written'],
  'report.failed': ['Report failed', 'Other', 'A report could not be written'],
  'report.downloaded': ['Report downloaded', 'Read', 'A member downloaded a report'],
  'report.deleted': ['Report deleted', 'Delete', 'A member or retention deleted a report'],
  'schedule.created': ['Schedule added', 'Create', 'A schedule of reports was added'],
  'schedule.updated': ['Schedule updated', 'Update', 'A schedule of reports changed'],
  'schedule.removed': ['Schedule removed', 'Delete', 'A schedule of reports was removed'],
  'schedule.skipped': ['Schedule skipped', 'Other', 'Missed periods got no report'],
  'siem.created': ['SIEM destination added', 'Create', 'The log is pushed to a new place'],
  'siem.updated': ['SIEM destination updated', 'Update', 'Its settings or cursor changed'],
  'siem.removed': ['SIEM destination removed', 'Delete', 'The pushing ended'],
  'siem.failing': ['SIEM destination failing', 'Other', 'Events do not reach it'],
  'retention.updated': ['Retention updated', 'Update', 'The period or legal hold was set'],
  'erasure.requested': ['Erasure requested', 'Create', 'A member asked to erase a person'],
  'audit.erased': ['Details erased', 'Delete', 'Retention or a request erased details'],
  'audit.gap': ['Records lost in a restore', 'Other', 'A recovery found records missing'],
  'audit.verified': ['Chain verified', 'Read', 'A verification of the chain ended'],
  'audit.intake_rejected': ['Forged or repeated record', 'Other', 'A row was rejected'],
  'audit.head_mismatch': ['End of the chain changed', 'Other', 'It differs from the head'],
} as const satisfies Record<string, Words>;

export type EventType = keyof typeof WORDS;

export const EVENT_TYPES = Object.keys(WORDS) as [EventType, ...EventType[]];

/** A stored record may name any type, if it was tampered with or a later release wrote it. */
export const isEventType = (type: string): type is EventType => Object.hasOwn(WORDS, type);

export function wordsOf(type: EventType): Record<'label' | 'description', string> & {
  activity: Activity;
} {
  const [label, activity, description] = WORDS[type];
  return { label, activity, description };
}

export const labelOf = (type: string): string =>
  isEventType(type) ? WORDS[type][0] : type || 'Unreadable record';

const CALL_TYPES = ['tool.call', 'resource.read', 'resource.subscribe', 'prompt.get'] as const;
const RESULT_TYPES = ['tool.result', 'resource.result', 'prompt.result'] as const;
const REJECTION_TYPES = ['auth.failed', 'request.throttled', 'request.refused'] as const;

export type CallType = (typeof CALL_TYPES)[number];
export type ResultType = (typeof RESULT_TYPES)[number];
export type RejectionType = (typeof REJECTION_TYPES)[number];

const oneOf =
  <Type extends EventType>(types: readonly Type[]) =>
  (type: string): type is Type =>
    (types as readonly string[]).includes(type);

/** These have a decision as their outcome. */
export const isCall = oneOf(CALL_TYPES);
export const isResult = oneOf(RESULT_TYPES);
/** One of these stands for a run of like requests, and has their `count`. */
export const isRejection = oneOf(REJECTION_TYPES);

/** Whether the detail is gone. `key.retired` has an `erased` of its own, which is about the key. */
export const isErased = (event: { erased?: boolean; purpose?: string }): boolean =>
  event.erased === true && event.purpose === undefined;
