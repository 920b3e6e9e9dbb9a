import { EVERYTHING, ForwardOnlyMigration, sealByTenant } from './forward-only.js';

export class TokenCutoffs1798200000026 extends ForwardOnlyMigration {
  protected readonly sql = `
    CREATE TABLE token_cutoffs (
      tenant_id uuid NOT NULL CONSTRAINT token_cutoffs_tenant REFERENCES tenants,
      name text NOT NULL,
      issued_until timestamptz NOT NULL,
      PRIMARY KEY (tenant_id, name)
    );
    ${sealByTenant('token_cutoffs', EVERYTHING)}

    ALTER TABLE offboarded ADD COLUMN external_id text;
    CREATE INDEX offboarded_external_id ON offboarded (tenant_id, external_id);`;
}
