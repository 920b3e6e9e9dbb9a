import { Server } from '#libs/database';
import type { Change, ProtectedServer, UpstreamAuth } from '#libs/upstreams/accounts';
import {
  isCommand,
  openTarget,
  sealTarget,
  withReplacedCredentials,
} from '#libs/upstreams/servers';
import { Problem } from '../http/problem.js';

/** Stores a new registration, unless another request was quicker. Linked accounts stay. */
export async function replaceClient(
  tx: Change,
  { id, name, auth: seen }: ProtectedServer,
  client: UpstreamAuth['client'],
): Promise<UpstreamAuth> {
  const { manager, tenantId, keyring } = tx;
  const row = await manager.findOneBy(Server, { tenantId, id });
  const target = row && openTarget(keyring, row);
  if (!target || isCommand(target) || target.auth?.binding !== seen.binding)
    throw new Problem('conflict', "The server's settings were changed meanwhile. Start again.");
  if (target.auth.client.registration?.at !== seen.client.registration?.at) return target.auth;

  const auth = { ...target.auth, client };
  const renewed = withReplacedCredentials(target, { ...target, auth });
  await manager.update(
    Server,
    { tenantId, id },
    { sealedTarget: sealTarget(keyring, id, renewed) },
  );
  await tx.record('server.credential_rotated', {
    server: name,
    credentials: ['auth.clientId', ...(client.secret ? ['auth.clientSecret'] : [])],
  });
  return auth;
}
