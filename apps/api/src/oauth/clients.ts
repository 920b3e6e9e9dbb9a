import { errors, type AdapterPayload, type ClientMetadata } from 'oidc-provider';
import { validate as isUuid } from 'uuid';
import { Agent } from '#libs/database';
import { LOGIN_LIMITS } from '#libs/auth/logins';
import { RecordStore } from './record-store.js';

const PEOPLES_GRANTS = ['authorization_code', 'refresh_token'];
/** It marks a client as an agent's. It never matches: the secret is compared with the agent's keys. */
export const AGENTS_KEY = 'one of the keys of the agent';

/** The clients that registered, and every agent: its id is its client id, and its key the secret. */
export class ClientStore extends RecordStore {
  override async find(id: string): Promise<AdapterPayload | undefined> {
    if (!isUuid(id)) return super.find(id);
    const exists = await this.database.forTenant(this.tenant.id, ({ manager, tenantId }) =>
      manager.existsBy(Agent, { tenantId, id }),
    );
    if (!exists) return undefined;
    return {
      client_id: id,
      client_secret: AGENTS_KEY,
      grant_types: ['client_credentials'],
      response_types: [],
      redirect_uris: [],
    };
  }

  override upsert(id: string, payload: AdapterPayload): Promise<void> {
    if (Buffer.byteLength(JSON.stringify(payload)) > LOGIN_LIMITS.clientBytes)
      throw new errors.InvalidClientMetadata(
        `it is over the limit of ${LOGIN_LIMITS.clientBytes} bytes`,
      );
    return super.upsert(id, payload);
  }
}

/**
 * Makes what MCP clients really send into what this server can honour. As `native`, a client may
 * redirect to https, to its own scheme, or to any port on loopback, and never to plain http elsewhere.
 */
export function fitClient(metadata: ClientMetadata, requireDpop: boolean): void {
  if (requireDpop) metadata.dpop_bound_access_tokens = true;
  if (isUuid(metadata.client_id)) return;
  const asked: unknown = metadata.grant_types;
  if (Array.isArray(asked) && !asked.includes('authorization_code'))
    throw new errors.InvalidClientMetadata(
      'grant_types must include authorization_code; client credentials are for the agents that an admin adds',
    );
  Object.assign(metadata, {
    application_type: 'native',
    grant_types: Array.isArray(asked)
      ? PEOPLES_GRANTS.filter((grant) => asked.includes(grant))
      : asked,
    scope: undefined,
    sector_identifier_uri: undefined,
  });
}
