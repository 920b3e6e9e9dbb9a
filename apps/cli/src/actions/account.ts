import type { Answer, Client } from '#libs/api-client';
import { isLoopback } from '#libs/platform/config';
import { apiUrlOrDefault, givenApiUrl } from '../account/api-url.js';
import {
  findLogin,
  isSameLogin,
  loginsFile,
  readLogins,
  useLogin,
  writeLogins,
} from '../account/logins.js';
import {
  clientFor,
  isToken,
  keyInEnvironment,
  keyOf,
  overriding,
  signedIn,
} from '../account/signed-in.js';
import type { Common } from '../commands/declare.js';
import { Failure } from '../terminal/exit.js';
import { note, show } from '../terminal/output.js';
import { readSecret } from '../terminal/prompt.js';
import { fields } from '../terminal/table.js';

type Me = Answer<'GET /v1/me'>;

/** The API does not say which member a token stands for. */
async function identify(
  client: Client,
): Promise<{ tenant: Me['tenant']; member: Me['member'] | null }> {
  const { slug } = client.connection;
  if (isToken(keyOf(client))) {
    if (!slug) throw new Failure('usage', 'With a token, name the tenant: --tenant SLUG.');
    return { tenant: await client.call('GET /'), member: null };
  }
  const me = await client.call('GET /v1/me');
  if (slug && slug !== me.tenant.slug)
    throw new Failure('credential', `The key is for ${me.tenant.slug}, and not for ${slug}.`);
  return me;
}

export async function login(options: Common & { url?: string }): Promise<void> {
  const apiUrl = apiUrlOrDefault(options.url);
  const { protocol, hostname } = new URL(apiUrl);
  // Before the key is asked for, while there is time to stop.
  if (protocol === 'http:' && !isLoopback(hostname) && !options.json)
    note(`Warning: ${apiUrl} is not https, so the key crosses the network unencrypted.`);
  const apiKey = await readSecret(`your key for ${apiUrl}`);
  const { tenant, member } = await identify(clientFor(apiUrl, apiKey, options.tenant));
  await useLogin({ apiUrl, slug: tenant.slug, apiKey });
  const who = member ? `as ${member.email} (${member.role})` : 'with a token';
  show(options, { apiUrl, tenant, member }, [
    `Logged in to ${tenant.slug} at ${apiUrl} ${who}.`,
    ...overriding(apiUrl),
  ]);
}

export async function logout(options: Common & { all?: boolean }): Promise<void> {
  const logins = await readLogins();
  const leaving = options.all ? logins : [await findLogin(options.tenant, givenApiUrl())];
  await writeLogins(logins.filter((login) => !leaving.some((one) => isSameLogin(one, login))));
  show(
    options,
    leaving.map(({ slug, apiUrl }) => ({ slug, apiUrl })),
    leaving.length === 0
      ? 'No key was stored.'
      : leaving.map(
          ({ slug, apiUrl }) =>
            `Logged out of ${slug} at ${apiUrl}. The key works until it is revoked.`,
        ),
  );
}

export async function whoami(options: Common): Promise<void> {
  const client = await signedIn(options);
  const { apiUrl } = client.connection;
  const { tenant, member } = await identify(client);
  const keyFrom = keyInEnvironment() ? 'GATEHOUSE_API_KEY' : loginsFile();
  show(
    options,
    { apiUrl, tenant, member, keyFrom },
    fields({
      Member: member?.email ?? 'the holder of a token',
      Role: member?.role,
      Tenant: `${tenant.slug} (${tenant.name})`,
      API: apiUrl,
      'Key from': keyFrom,
    }),
  );
}
