import { isErased, type EventType } from '#libs/contracts/event-types';
import type { EventView } from '#libs/contracts/events';
import { fieldOf, nameOf, namesOf, textOf } from './values.js';

export const CHANGE_KINDS = ['Policy', 'Servers and tools', 'Keys', 'Access', 'Settings'] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

type Describe = (event: EventView) => string;

const parts = (...texts: string[]): string => texts.filter(Boolean).join('; ');
const labelled = (label: string, text: string): string => text && `${label} ${text}`;
const rolesOf = (holder: unknown): string =>
  textOf(fieldOf(holder, 'role')) || namesOf(fieldOf(holder, 'roles'));

const policy: Describe = ({ policyVersion, restores, sha256 }) =>
  parts(
    labelled('version', textOf(policyVersion)),
    labelled('restores version', textOf(restores)),
    labelled('SHA-256 begins', textOf(sha256).slice(0, 16)),
  );
const server: Describe = (event) =>
  parts(
    nameOf(event.server ?? event.tool),
    labelled('tools:', namesOf(event.tools)),
    labelled('changed:', namesOf(event.changed)),
    event.instructions ? 'its instructions' : '',
  );
const connector: Describe = (event) => nameOf(event.connector);
const toolset: Describe = (event) =>
  parts(nameOf(event.toolset), labelled('tools:', namesOf(fieldOf(event.toolset, 'tools'))));
const key: Describe = (event) =>
  parts(
    labelled('purpose:', textOf(event.purpose)),
    labelled('key', textOf(event.keyId ?? event.fingerprint)),
    labelled('of agent', textOf(event.agentId)),
    labelled('of member', textOf(event.memberId)),
    nameOf(event.server ?? event.webhook),
  );
const holder: Describe = (event) => {
  const who = event.member ?? event.agent ?? event.person ?? event.email;
  const [now, before] = [rolesOf(who), rolesOf(event.before)];
  return parts(
    nameOf(who ?? event.issuer ?? event.provider),
    event.matched === false ? 'matched nobody known' : '',
    labelled('as', now),
    before === now ? '' : labelled('was', before),
    labelled('reason:', textOf(event.reason ?? event.cause)),
  );
};
const scimToken: Describe = (event) => nameOf(event.scimToken);
const scimUser: Describe = (event) =>
  parts(
    textOf(event.user?.userName),
    event.user?.active === false ? 'inactive' : '',
    labelled('changed:', namesOf(event.changed)),
  );
const scimGroup: Describe = (event) =>
  parts(
    nameOf(event.group),
    labelled('was', nameOf(event.before)),
    labelled('added:', namesOf(event.addedUsers)),
    labelled('removed:', namesOf(event.removedUsers)),
  );
const provisioned: Describe = ({ userCount, groupCount }) =>
  parts(labelled('users:', textOf(userCount)), labelled('groups:', textOf(groupCount)));
const retention: Describe = ({ days, legalHold }) =>
  parts(`${textOf(days)} days`, legalHold ? `legal hold: ${textOf(legalHold)}` : 'no legal hold');
const reason: Describe = (event) => labelled('reason:', textOf(event.reason));
const quotas: Describe = (event) =>
  parts(
    ...(['rate', 'servers', 'tools', 'agents', 'members'] as const).map((name) =>
      labelled(`${name}:`, textOf(event.quotas?.[name])),
    ),
  ) || 'the defaults';
const webhook: Describe = (event) => parts(nameOf(event.webhook), textOf(event.cause));

const CHANGES: Partial<Record<EventType, readonly [ChangeKind, string, Describe]>> = {
  'policy.updated': ['Policy', 'Policy saved', policy],
  'server.created': ['Servers and tools', 'Server added', server],
  'server.updated': ['Servers and tools', 'Server changed', server],
  'server.refreshed': ['Servers and tools', 'Server read again', server],
  'server.home_reset': ['Servers and tools', 'Server home reset', server],
  'server.removed': ['Servers and tools', 'Server removed', server],
  'tool.changed': ['Servers and tools', 'New definitions noticed', server],
  'tool.accepted': ['Servers and tools', 'Definitions accepted', server],
  'tool.annotated': ['Servers and tools', 'Annotations overridden', server],
  'connector.created': ['Servers and tools', 'Connector added', connector],
  'connector.removed': ['Servers and tools', 'Connector removed', connector],
  'toolset.created': ['Servers and tools', 'Toolset added', toolset],
  'toolset.updated': ['Servers and tools', 'Toolset changed', toolset],
  'toolset.removed': ['Servers and tools', 'Toolset removed', toolset],
  'api_key.created': ['Keys', 'API key issued', key],
  'api_key.rotated': ['Keys', 'API key rotated', key],
  'api_key.revoked': ['Keys', 'API key revoked', key],
  'key.rotated': ['Keys', 'Tenant key rotated', key],
  'key.retired': ['Keys', 'Tenant key retired', key],
  'key.scheduled': ['Keys', 'Rotation schedule set', key],
  'master_key.rotated': ['Keys', 'Master key rotated', key],
  'server.credential_rotated': ['Keys', 'Server credential replaced', key],
  'connector.token_rotated': ['Keys', 'Connector token rotated', connector],
  'connector.revoked': ['Keys', 'Connector tokens revoked', connector],
  'webhook.secret_rotated': ['Keys', 'Webhook secret rotated', key],
  'member.created': ['Access', 'Member added', holder],
  'member.updated': ['Access', 'Member changed', holder],
  'member.removed': ['Access', 'Member removed', holder],
  'agent.created': ['Access', 'Agent added', holder],
  'agent.updated': ['Access', 'Agent changed', holder],
  'agent.removed': ['Access', 'Agent removed', holder],
  'caller.suspended': ['Access', 'Caller suspended', holder],
  'caller.resumed': ['Access', 'Caller resumed', holder],
  'person.offboarded': ['Access', 'Person offboarded', holder],
  'person.reinstated': ['Access', 'Person reinstated', holder],
  'scim_token.created': ['Keys', 'SCIM token issued', scimToken],
  'scim_token.revoked': ['Keys', 'SCIM token revoked', scimToken],
  'scim_user.created': ['Access', 'User provisioned', scimUser],
  'scim_user.updated': ['Access', 'Provisioned user changed', scimUser],
  'scim_user.removed': ['Access', 'Provisioned user removed', scimUser],
  'scim_group.created': ['Access', 'Group provisioned', scimGroup],
  'scim_group.updated': ['Access', 'Provisioned group renamed', scimGroup],
  'scim_group.members_changed': ['Access', 'Group members changed', scimGroup],
  'scim_group.removed': ['Access', 'Provisioned group removed', scimGroup],
  'provisioning.reset': ['Access', 'Provisioning reset', provisioned],
  'issuer.created': ['Access', 'Token issuer added', holder],
  'issuer.updated': ['Access', 'Token issuer changed', holder],
  'issuer.removed': ['Access', 'Token issuer removed', holder],
  'login_provider.updated': ['Access', 'Company login set', holder],
  'login_provider.removed': ['Access', 'Company login removed', holder],
  'tenant.created': ['Settings', 'Tenant created', ({ name }) => textOf(name)],
  'tenant.suspended': ['Access', 'Tenant suspended', reason],
  'tenant.resumed': ['Access', 'Tenant resumed', reason],
  'tenant.quotas_set': ['Settings', 'Quotas set', quotas],
  'retention.updated': ['Settings', 'Retention set', retention],
  'webhook.created': ['Settings', 'Webhook added', webhook],
  'webhook.updated': ['Settings', 'Webhook changed', webhook],
  'webhook.disabled': ['Settings', 'Webhook disabled', webhook],
  'webhook.removed': ['Settings', 'Webhook removed', webhook],
};
const BY_TYPE = new Map(Object.entries(CHANGES));

/** Where in the chain something stands. */
export interface Entry {
  readonly seq: number;
  readonly time: number;
}

export interface Change extends Entry {
  readonly kind: ChangeKind;
  readonly title: string;
  readonly subject: string;
  readonly by: string;
}

export function changeOf(event: EventView): Change | undefined {
  const known = BY_TYPE.get(event.type);
  if (!known) return undefined;
  const [kind, title, describe] = known;
  return {
    seq: event.seq,
    time: Date.parse(event.time),
    kind,
    title,
    subject: isErased(event) ? 'details erased' : describe(event),
    by: nameOf(event.by) || textOf(event.actor) || 'Gatehouse',
  };
}
