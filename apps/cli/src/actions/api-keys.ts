import { ApiError, type Answer, type Client, type Item } from '#libs/api-client';
import { readLogins, replaceKey } from '../account/logins.js';
import { clientFor, isToken, signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { Failure } from '../terminal/exit.js';
import { print, show } from '../terminal/output.js';
import { confirm } from '../terminal/prompt.js';
import { fields, showList, time } from '../terminal/table.js';
import { actorId, isId, namesOf } from './names.js';

type Key = Item<'GET /api-keys'>;
type Lifetime = { readonly expiresIn?: string };

const holderOf = ({ agentId, memberId }: Key): string | null => agentId ?? memberId;
const lifetime = ({ expiresIn }: Lifetime): string | null | undefined =>
  expiresIn === 'never' ? null : expiresIn;

function stateOf({ revokedAt, expiresAt }: Key): string {
  if (revokedAt) return 'revoked';
  return expiresAt && Date.parse(expiresAt) <= Date.now() ? 'expired' : 'active';
}

const activeOf = (keys: readonly Key[], holder: string | null): Key[] =>
  keys.filter((key) => holderOf(key) === holder && stateOf(key) === 'active');

async function findKey(client: Client, keys: readonly Key[], asked: string): Promise<Key> {
  if (asked.startsWith('ghk_'))
    throw new Failure(
      'usage',
      'That is a key itself. Give its id or its holder: see `gatehouse keys list`.',
    );
  const byId = keys.find(({ keyId }) => keyId === asked.toLowerCase());
  if (byId) return byId;
  const held = activeOf(keys, await actorId(client, asked));
  const [key, ...others] = held;
  if (!key)
    throw new Failure(
      'notFound',
      isId(asked) ? 'There is no such key.' : `${asked} has no key that works.`,
    );
  if (others.length === 0) return key;
  throw new Failure(
    'conflict',
    `${asked} has several keys. Give one of their ids: ${held.map(({ keyId }) => keyId).join(', ')}`,
  );
}

/** The stored login's key, if it is this one. The command itself may act with another. */
async function storedAs(
  { connection }: Client,
  { keyId, memberId }: Key,
): Promise<string | undefined> {
  if (!memberId) return undefined;
  // A damaged file must not hold up a rotation with GATEHOUSE_API_KEY.
  const logins = await readLogins().catch(() => []);
  const login = logins.find(
    ({ apiUrl, slug }) => apiUrl === connection.apiUrl && slug === connection.slug,
  );
  if (!login || isToken(login.apiKey)) return undefined;
  const me = await clientFor(login.apiUrl, login.apiKey)
    .call('GET /v1/me')
    .catch((error: unknown) => {
      if (!(error instanceof ApiError) || error.code !== 'unauthenticated') throw error;
    });
  return me?.keyId === keyId ? login.apiKey : undefined;
}

const issuedLines = ({ keyId, apiKey }: Answer<'POST /api-keys'>): string[] => [
  ...fields({ ID: keyId, Key: apiKey }),
  '',
  'The key is not shown again.',
];

export async function list(
  holder: string | undefined,
  options: Common & { all?: boolean },
): Promise<void> {
  const client = await signedIn(options);
  const [keys, nameOf, id] = await Promise.all([
    client.all('GET /api-keys'),
    namesOf(client),
    holder && actorId(client, holder),
  ]);
  showList(
    options,
    keys
      .filter((key) => (!id || holderOf(key) === id) && (options.all || stateOf(key) === 'active'))
      .map((key) => ({ ...key, holder: nameOf(holderOf(key)), state: stateOf(key) })),
    {
      ID: ({ keyId }) => keyId,
      KIND: ({ agentId }) => (agentId ? 'agent' : 'member'),
      STATE: ({ state }) => state,
      EXPIRES: ({ expiresAt }) => time(expiresAt),
      USED: ({ lastUsedAt }) => time(lastUsedAt),
      HOLDER: (key) => key.holder,
    },
    'There are no such keys.',
  );
}

export async function issue(holder: string, options: Common & Lifetime): Promise<void> {
  const client = await signedIn(options);
  const [id, members] = await Promise.all([actorId(client, holder), client.all('GET /members')]);
  const whose = members.some((member) => member.id === id) ? { memberId: id } : { agentId: id };
  const key = await client.call('POST /api-keys', {
    body: { ...whose, expiresIn: lifetime(options) },
  });
  show(options, key, issuedLines(key));
}

export async function rotate(
  asked: string,
  options: Confirmed & Lifetime & { overlap: string },
): Promise<void> {
  const client = await signedIn(options);
  const [keys, nameOf] = await Promise.all([client.all('GET /api-keys'), namesOf(client)]);
  const old = await findKey(client, keys, asked);
  const stored = await storedAs(client, old);
  const { overlap } = options;
  await confirm(
    `Replace the key ${old.keyId} of ${nameOf(holderOf(old))}, so that it ends in ${overlap}?`,
    options,
  );
  const body = { overlap, expiresIn: lifetime(options) };
  const key = await client.call('POST /api-keys/{keyId}/rotate', { keyId: old.keyId, body });
  // Stored first, as a closed pipe ends the process; shown even if storing fails.
  try {
    if (stored) await replaceKey(stored, key.apiKey);
  } finally {
    show(options, key, [...issuedLines(key), `The old one ends within ${overlap}.`]);
  }
  if (stored && !options.json) print('Your login now uses the new key.');
}

export async function revoke(asked: string, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const [keys, nameOf] = await Promise.all([client.all('GET /api-keys'), namesOf(client)]);
  const key = await findKey(client, keys, asked);
  const { keyId } = key;
  await confirm(`Revoke the key ${keyId} of ${nameOf(holderOf(key))}?`, options);
  await client.call('DELETE /api-keys/{keyId}', { keyId });
  show(options, { keyId, revoked: true }, `Revoked ${keyId}.`);
}
