import { ForwardOnlyMigration, sealByTenant } from './forward-only.js';

export class Overview1798200000012 extends ForwardOnlyMigration {
  protected readonly sql = `
    -- Room on each page lets a count be raised without touching the index.
    CREATE TABLE audit_counts (
      tenant_id uuid NOT NULL,
      span integer NOT NULL,
      kind text NOT NULL,
      start timestamptz NOT NULL,
      name text COLLATE "C" NOT NULL,
      calls bigint NOT NULL,
      allowed bigint NOT NULL,
      refused bigint NOT NULL,
      held bigint NOT NULL,
      PRIMARY KEY (tenant_id, span, kind, start, name)
    ) WITH (fillfactor = 50);

    CREATE TABLE audit_alerts (
      tenant_id uuid NOT NULL,
      seq bigint NOT NULL,
      time timestamptz NOT NULL,
      PRIMARY KEY (tenant_id, seq)
    );
    CREATE INDEX audit_alerts_time ON audit_alerts (tenant_id, time, seq);
    ${sealByTenant('audit_counts', 'SELECT, INSERT, UPDATE, DELETE')}
    ${sealByTenant('audit_alerts', 'SELECT, INSERT, DELETE')}`;
}
