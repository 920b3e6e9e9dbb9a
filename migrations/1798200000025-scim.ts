import { EVERYTHING, ForwardOnlyMigration, sealByTenant } from './forward-only.js';

export class Scim1798200000025 extends ForwardOnlyMigration {
  protected readonly sql = `
    CREATE TABLE scim_tokens (
      tenant_id uuid NOT NULL CONSTRAINT scim_tokens_tenant REFERENCES tenants,
      id uuid NOT NULL,
      created_at timestamptz NOT NULL,
      name text,
      hash bytea NOT NULL,
      last_used_at timestamptz,
      PRIMARY KEY (tenant_id, id)
    );
    ${sealByTenant('scim_tokens', EVERYTHING)}

    CREATE TABLE scim_users (
      tenant_id uuid NOT NULL CONSTRAINT scim_users_tenant REFERENCES tenants,
      id uuid NOT NULL,
      created_at timestamptz NOT NULL,
      updated_at timestamptz NOT NULL,
      ordinal integer NOT NULL,
      name_key text NOT NULL,
      external_id text,
      email text,
      former_addresses text[] NOT NULL,
      active boolean NOT NULL,
      attributes jsonb NOT NULL,
      PRIMARY KEY (tenant_id, id),
      CONSTRAINT scim_users_ordinal UNIQUE (tenant_id, ordinal),
      CONSTRAINT scim_users_name UNIQUE (tenant_id, name_key)
    );
    CREATE INDEX scim_users_external_id ON scim_users (tenant_id, external_id);
    CREATE INDEX scim_users_email ON scim_users (tenant_id, email);
    ${sealByTenant('scim_users', EVERYTHING)}

    CREATE TABLE scim_groups (
      tenant_id uuid NOT NULL CONSTRAINT scim_groups_tenant REFERENCES tenants,
      id uuid NOT NULL,
      created_at timestamptz NOT NULL,
      updated_at timestamptz NOT NULL,
      ordinal integer NOT NULL,
      name_key text NOT NULL,
      external_id text,
      display_name text NOT NULL,
      PRIMARY KEY (tenant_id, id),
      CONSTRAINT scim_groups_ordinal UNIQUE (tenant_id, ordinal),
      CONSTRAINT scim_groups_name UNIQUE (tenant_id, name_key)
    );
    CREATE INDEX scim_groups_external_id ON scim_groups (tenant_id, external_id);
    ${sealByTenant('scim_groups', EVERYTHING)}

    CREATE TABLE scim_memberships (
      tenant_id uuid NOT NULL,
      group_id uuid NOT NULL,
      user_id uuid NOT NULL,
      PRIMARY KEY (tenant_id, group_id, user_id),
      CONSTRAINT scim_memberships_group FOREIGN KEY (tenant_id, group_id)
        REFERENCES scim_groups (tenant_id, id) ON DELETE CASCADE,
      CONSTRAINT scim_memberships_user FOREIGN KEY (tenant_id, user_id)
        REFERENCES scim_users (tenant_id, id) ON DELETE CASCADE
    );
    CREATE INDEX scim_memberships_by_user ON scim_memberships (tenant_id, user_id);
    ${sealByTenant('scim_memberships', EVERYTHING)}

    ALTER TABLE people
      ADD COLUMN object_id text,
      ADD COLUMN user_name text,
      ADD COLUMN scim_user_id uuid,
      ADD COLUMN scim_groups text[] NOT NULL DEFAULT '{}',
      ADD COLUMN withdrawn_groups text[] NOT NULL DEFAULT '{}',
      ADD COLUMN groups_changed_at timestamptz;
    CREATE INDEX people_object_id ON people (tenant_id, object_id);
    CREATE INDEX people_user_name ON people (tenant_id, user_name);
    CREATE INDEX people_scim_user ON people (tenant_id, scim_user_id);
    CREATE INDEX people_groups_changed ON people (tenant_id, groups_changed_at);

    ALTER TABLE members ADD COLUMN scim_user_id uuid;
    CREATE INDEX members_scim_user ON members (tenant_id, scim_user_id);

    ALTER TABLE offboarded
      ADD COLUMN by_admin boolean NOT NULL DEFAULT true,
      ADD COLUMN scim_user_id uuid;
    CREATE INDEX offboarded_scim_user ON offboarded (tenant_id, scim_user_id);`;
}
