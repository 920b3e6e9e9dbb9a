import {
  crossTenantFunction,
  EVERYTHING,
  ForwardOnlyMigration,
  openToOwner,
  sealByTenant,
} from './forward-only.js';

export class Connectors1798200000023 extends ForwardOnlyMigration {
  protected readonly sql = `
    CREATE TABLE connectors (
      tenant_id uuid NOT NULL CONSTRAINT connectors_tenant REFERENCES tenants,
      id uuid NOT NULL,
      created_at timestamptz NOT NULL,
      name text NOT NULL,
      connected_since timestamptz,
      last_seen_at timestamptz,
      PRIMARY KEY (tenant_id, id),
      CONSTRAINT connectors_name UNIQUE (tenant_id, name)
    );
    ${sealByTenant('connectors', EVERYTHING)}
    ${openToOwner('connectors', 'SELECT')}

    CREATE TABLE connector_tokens (
      tenant_id uuid NOT NULL,
      id uuid NOT NULL,
      created_at timestamptz NOT NULL,
      connector_id uuid NOT NULL,
      hash bytea NOT NULL,
      expires_at timestamptz,
      PRIMARY KEY (tenant_id, id),
      CONSTRAINT connector_tokens_connector FOREIGN KEY (tenant_id, connector_id) REFERENCES connectors ON DELETE CASCADE
    );
    ${sealByTenant('connector_tokens', EVERYTHING)}

    CREATE TABLE connector_sockets (
      tenant_id uuid NOT NULL,
      id uuid NOT NULL,
      created_at timestamptz NOT NULL,
      connector_id uuid NOT NULL,
      token_id uuid NOT NULL,
      instance text NOT NULL,
      version text NOT NULL,
      origins text[] NOT NULL,
      address text NOT NULL,
      seen_at timestamptz NOT NULL,
      PRIMARY KEY (tenant_id, id),
      CONSTRAINT connector_sockets_connector FOREIGN KEY (tenant_id, connector_id) REFERENCES connectors ON DELETE CASCADE
    );
    ${sealByTenant('connector_sockets', EVERYTHING)}

    ${crossTenantFunction(
      'silent_connectors(silence interval)',
      'TABLE (tenant uuid, id uuid)',
      `RETURN QUERY SELECT c.tenant_id, c.id FROM connectors c
         WHERE c.connected_since IS NOT NULL AND c.last_seen_at NOT BETWEEN now() - silence AND now() + silence;`,
    )}`;
}
