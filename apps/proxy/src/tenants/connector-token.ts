import { hashApiKey } from '#libs/auth/identity';
import { isUnexpired } from '#libs/upstreams/connectors';
import type { ConnectorCredential, Snapshot } from './snapshot.js';

/** Nothing for a token that is wrong, revoked, past its overlap or of another tenant. */
export function findConnectorToken(
  { connectorTokens }: Snapshot,
  token: string,
): ConnectorCredential | undefined {
  const found = connectorTokens.get(hashApiKey(token).toString('base64'));
  return found && isUnexpired(found) ? found : undefined;
}
