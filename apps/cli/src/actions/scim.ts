import { signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { Failure } from '../terminal/exit.js';
import { show } from '../terminal/output.js';
import { confirm } from '../terminal/prompt.js';
import { fields, showList, time } from '../terminal/table.js';

export async function status(options: Common): Promise<void> {
  const answer = await (await signedIn(options)).call('GET /provisioning');
  show(
    options,
    answer,
    fields({
      URL: answer.url,
      'Last call': time(answer.lastCalledAt) ?? 'never',
      Users: `${answer.users}, of which ${answer.activeUsers} active at the provider`,
      'Users who match nobody': answer.unmatchedUsers,
      'People without a user': answer.unmatchedPeople,
      Groups: answer.groups,
    }),
  );
}

export async function users(options: Common & { unmatched?: boolean }): Promise<void> {
  const { unmatched = false } = options;
  showList(
    options,
    await (
      await signedIn(options)
    ).all('GET /provisioning/users', { unmatched: String(unmatched) }),
    {
      ID: ({ id }) => id,
      USER: ({ userName }) => userName,
      ACTIVE: ({ active }) => active,
      'OFFBOARDED BY ADMIN': ({ offboardedByAdmin }) => offboardedByAdmin,
      'SIGNED IN': ({ signedIn }) => signedIn,
      GROUPS: ({ groups }) => groups,
    },
    unmatched ? 'Every user matches someone.' : 'No user is provisioned.',
  );
}

export async function unmatchedPeople(options: Common): Promise<void> {
  showList(
    options,
    await (await signedIn(options)).all('GET /provisioning/unmatched-people'),
    {
      NAME: ({ name }) => name,
      ADDRESS: ({ email }) => email,
      VERIFIED: ({ emailVerified }) => emailVerified,
      'ID AT THE PROVIDER': ({ objectId, subject }) => objectId ?? subject,
      'LAST SEEN': ({ seenAt }) => time(seenAt),
    },
    'Nobody has signed in without a user.',
  );
}

export async function groups(options: Common): Promise<void> {
  showList(
    options,
    await (await signedIn(options)).all('GET /provisioning/groups'),
    {
      GROUP: ({ displayName }) => displayName,
      'EXTERNAL ID': ({ externalId }) => externalId,
      USERS: ({ members }) => members,
      'CALLER ROLES': ({ roles }) => roles,
      'MEMBER ROLE': ({ memberRole }) => memberRole,
      'APPROVER GROUPS': ({ approverGroups }) => approverGroups,
    },
    'No group is provisioned.',
  );
}

export async function listTokens(options: Common): Promise<void> {
  showList(
    options,
    await (await signedIn(options)).all('GET /scim-tokens'),
    {
      ID: ({ id }) => id,
      NAME: ({ name }) => name,
      CREATED: ({ createdAt }) => time(createdAt),
      'LAST USED': ({ lastUsedAt }) => time(lastUsedAt),
    },
    'There are no SCIM tokens. Make one: gatehouse scim tokens add',
  );
}

export async function addToken(options: Common & { name?: string }): Promise<void> {
  const body = { name: options.name };
  const made = await (await signedIn(options)).call('POST /scim-tokens', { body });
  show(options, made, [
    ...fields({ ID: made.id, URL: made.url, Token: made.token }),
    '',
    'The token is not shown again. Give it and the URL to your identity provider.',
  ]);
}

export async function revokeToken(asked: string, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const tokens = await client.all('GET /scim-tokens');
  const [token, another] = tokens.filter(({ id, name }) => id === asked || name === asked);
  // What was asked for is not repeated, as it may be the token itself.
  if (!token) throw new Failure('notFound', 'No SCIM token has this name or id.');
  if (another) throw new Failure('usage', 'Several SCIM tokens have this name. Give an id.');
  const { id, name } = token;
  await confirm(`Revoke the SCIM token ${name ?? id} of ${client.connection.slug}?`, options);
  await client.call('DELETE /scim-tokens/{id}', { id });
  show(options, { id, revoked: true }, `Revoked ${name ?? id}.`);
}

export async function reset(options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  await confirm(
    `Revoke every SCIM token of ${client.connection.slug}, and forget its provisioned users and groups?`,
    options,
  );
  await client.call('DELETE /provisioning');
  show(options, { reset: true }, 'Provisioning was reset. Those who were offboarded stay so.');
}
