import {
  crossTenantFunction,
  EVERYTHING,
  ForwardOnlyMigration,
  openToOwner,
  sealByTenant,
} from './forward-only.js';

export class RateWindows1798200000017 extends ForwardOnlyMigration {
  protected readonly sql = `
    -- Room on each page, and no index on ends_at, let a use be counted without touching an index.
    CREATE TABLE rate_windows (
      tenant_id uuid NOT NULL CONSTRAINT rate_windows_tenant REFERENCES tenants,
      key text NOT NULL,
      window_ms integer NOT NULL,
      buckets jsonb NOT NULL,
      ends_at timestamptz NOT NULL,
      PRIMARY KEY (tenant_id, key)
    ) WITH (fillfactor = 50);
    ${sealByTenant('rate_windows', EVERYTHING)}
    ${openToOwner('rate_windows', 'SELECT')}

    ${crossTenantFunction(
      'tenants_with_windows_to_prune(at timestamptz)',
      'SETOF uuid',
      `RETURN QUERY SELECT DISTINCT w.tenant_id FROM rate_windows w
         WHERE w.ends_at <= at OR w.ends_at > at + w.window_ms * interval '1 ms' + interval '1 hour';`,
    )}`;
}
