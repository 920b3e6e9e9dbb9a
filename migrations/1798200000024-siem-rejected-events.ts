import {
  crossTenantFunction,
  EVERYTHING,
  ForwardOnlyMigration,
  openToOwner,
  sealByTenant,
} from './forward-only.js';

export class SiemRejectedEvents1798200000024 extends ForwardOnlyMigration {
  protected readonly sql = `
    CREATE TABLE siem_rejected_events (
      tenant_id uuid NOT NULL,
      destination_id uuid NOT NULL,
      seq bigint NOT NULL,
      reason text NOT NULL,
      attempts integer NOT NULL,
      stub_delivered boolean NOT NULL,
      rejected_at timestamptz NOT NULL,
      retry_at timestamptz NOT NULL,
      PRIMARY KEY (tenant_id, destination_id, seq),
      CONSTRAINT siem_rejected_events_destination FOREIGN KEY (tenant_id, destination_id)
        REFERENCES siem_destinations ON DELETE CASCADE
    );
    CREATE INDEX siem_rejected_events_due ON siem_rejected_events (tenant_id, destination_id, retry_at, seq);
    ${sealByTenant('siem_rejected_events', EVERYTHING)}
    ${openToOwner('siem_rejected_events', 'SELECT')}

    DROP FUNCTION siem_destinations_due();
    ${crossTenantFunction(
      'siem_destinations_due()',
      'TABLE (tenant uuid, id uuid)',
      `RETURN QUERY SELECT d.tenant_id, d.id FROM siem_destinations d JOIN audit_heads h ON h.tenant_id = d.tenant_id
         WHERE d.enabled AND d.free_at <= now() AND ((h.seq, h.hash) <> (d.cursor_seq, d.cursor_hash) OR EXISTS (
           SELECT FROM siem_rejected_events r
           WHERE r.tenant_id = d.tenant_id AND r.destination_id = d.id AND r.retry_at <= now()));`,
    )}
    ${crossTenantFunction(
      'siem_figures()',
      'TABLE (siem_failing bigint, siem_rejecting bigint)',
      `RETURN QUERY SELECT count(*) FILTER (WHERE d.failures > 0), count(*) FILTER (WHERE EXISTS (
           SELECT FROM siem_rejected_events r WHERE r.tenant_id = d.tenant_id AND r.destination_id = d.id))
         FROM siem_destinations d WHERE d.enabled;`,
    )}`;
}
