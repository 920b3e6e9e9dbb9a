import { crossTenantFunction, ForwardOnlyMigration, sealByTenant } from './forward-only.js';

const DAY_MS = 86_400_000;

const replaced = (signature: string, returns: string, body: string): string => `
    DROP FUNCTION ${signature};
    ${crossTenantFunction(signature, returns, body)}`;

export class Clocks1798200000018 extends ForwardOnlyMigration {
  protected readonly sql = `
    -- Running time is what workers have measured with their monotonic clocks. For each span of it,
    -- the lowest and the highest that a wall clock was ahead of it, and the database's last reading.
    CREATE TABLE clock_spans (
      start_ms bigint PRIMARY KEY,
      end_ms bigint NOT NULL,
      lowest_offset_ms bigint NOT NULL,
      highest_offset_ms bigint NOT NULL,
      read_at timestamptz NOT NULL,
      -- The running time from which the database's clock counts as steady after its last step.
      steady_from_ms bigint NOT NULL DEFAULT 0
    );
    -- The newest stored time is the first reading, so that today's clock has something to be held against.
    INSERT INTO clock_spans
      SELECT 0, 0, ms, ms, newest
      FROM (SELECT max(l.time) FROM audit_heads h JOIN audit_log l USING (tenant_id, seq)) stored (newest),
        floor(extract(epoch FROM newest) * 1000) ms
      WHERE newest IS NOT NULL;
    GRANT SELECT, INSERT, UPDATE ON clock_spans TO gatehouse_app;

    ${crossTenantFunction(
      'running_ms()',
      'bigint STABLE',
      'RETURN coalesce((SELECT end_ms FROM clock_spans ORDER BY start_ms DESC LIMIT 1), 0);',
    )}

    -- The earliest that it can be now by any reading of the last week of running time. Null before the first.
    ${crossTenantFunction(
      'confirmed_time()',
      'timestamptz STABLE',
      `RETURN (SELECT to_timestamp((running_ms() + min(lowest_offset_ms)) / 1000.0)
         FROM clock_spans WHERE end_ms >= (SELECT running_ms()) - ${7 * DAY_MS});`,
    )}

    -- The latest that it can be now by the same readings.
    ${crossTenantFunction(
      'latest_possible_time()',
      'timestamptz STABLE',
      `RETURN (SELECT greatest(now(), to_timestamp((running_ms() + max(highest_offset_ms)) / 1000.0))
         FROM clock_spans WHERE end_ms >= (SELECT running_ms()) - ${7 * DAY_MS});`,
    )}

    -- False for a while after a step or downtime, and also for a step that no worker has read yet.
    ${crossTenantFunction(
      'clock_is_steady()',
      'boolean STABLE',
      `RETURN coalesce((SELECT end_ms >= steady_from_ms AND abs(extract(epoch FROM now() - read_at)) < 300
         FROM clock_spans ORDER BY start_ms DESC LIMIT 1), false);`,
    )}

    -- An overlap is measured from this. One that is under way begins again.
    ALTER TABLE tenant_keys ADD COLUMN replaced_running_ms bigint NOT NULL DEFAULT 0;

    -- The records up to seq were there by this running time.
    CREATE TABLE retention_marks (
      tenant_id uuid NOT NULL CONSTRAINT retention_marks_tenant REFERENCES tenants,
      seq bigint NOT NULL,
      running_ms bigint NOT NULL,
      PRIMARY KEY (tenant_id, seq)
    );
    -- For earlier records, each day that had a daily verification counts as a day of running time.
    INSERT INTO retention_marks
      SELECT tenant_id, records, min(-greatest(later_days - 1, 0) * ${DAY_MS}) FROM (
        SELECT tenant_id, records, row_number() OVER (PARTITION BY tenant_id ORDER BY records DESC, day DESC) - 1 AS later_days
        FROM verifications WHERE day IS NOT NULL AND records > 0) daily
      GROUP BY tenant_id, records;
    ${sealByTenant('retention_marks', 'SELECT, INSERT')}

    -- Ids follow the wall clock, so they cannot say which run is the latest. And a day can come twice.
    ALTER TABLE verifications
      ADD COLUMN running_ms bigint NOT NULL DEFAULT running_ms(),
      DROP CONSTRAINT verifications_day,
      ADD CONSTRAINT verifications_day UNIQUE (tenant_id, day, running_ms);
    CREATE INDEX verifications_latest ON verifications (tenant_id, running_ms, id);
    ${replaced(
      'tenants_unverified_on(on_day date)',
      'SETOF uuid',
      `RETURN QUERY SELECT t.id FROM tenants t WHERE NOT EXISTS (SELECT FROM verifications v
         WHERE v.tenant_id = t.id AND v.day = on_day AND v.running_ms > (SELECT running_ms()) - ${DAY_MS + 3_600_000});`,
    )}

    -- A checkpoint from the future is one by the clock of the worker that asks, and not by the database's.
    ${replaced(
      'tenants_to_checkpoint(busy timestamptz, idle timestamptz)',
      'SETOF uuid',
      `RETURN QUERY SELECT h.tenant_id FROM audit_heads h
         LEFT JOIN LATERAL (SELECT c.seq, c.time FROM audit_checkpoints c
           WHERE c.tenant_id = h.tenant_id ORDER BY c.seq DESC, c.time DESC LIMIT 1) last ON true
         WHERE h.seq > 0 AND (last.seq IS NULL OR last.seq > h.seq OR last.time > busy + interval '6 seconds'
           OR last.time < CASE WHEN last.seq = h.seq THEN idle ELSE busy END)
         UNION SELECT c.tenant_id FROM audit_checkpoints c WHERE NOT c.published;`,
    )}

    -- What cannot be taken back is due only by both clocks, and only while the database's is steady.
    ${replaced(
      'report_schedules_due(ended timestamptz)',
      'TABLE (tenant uuid, id uuid)',
      `RETURN QUERY SELECT s.tenant_id, s.id FROM report_schedules s
         WHERE s.enabled AND s.period_end <= least(ended, now()) AND (SELECT clock_is_steady());`,
    )}
    ${replaced(
      'keys_due(due timestamptz)',
      'TABLE (tenant uuid, id uuid)',
      `RETURN QUERY SELECT k.tenant_id, k.id FROM tenant_keys k
         WHERE k.due_at <= least(due, now()) AND (SELECT clock_is_steady());`,
    )}
    ${replaced(
      'tenants_with_approvals_due(due timestamptz)',
      'SETOF uuid',
      `RETURN QUERY SELECT DISTINCT a.tenant_id FROM approvals a
         WHERE a.open AND a.expires_at <= least(due, now()) AND (SELECT clock_is_steady());`,
    )}

    -- The time of each tenant's oldest event that waits for the chain, and for a checkpoint. It is text, since
    -- a forged row may hold anything where an intake body has its time.
    ${crossTenantFunction(
      'oldest_waiting_events()',
      'TABLE (stage text, tenant uuid, stamp text)',
      `RETURN QUERY SELECT 'chain', waiting.id, encode(substring(oldest.body FROM 22 FOR 24), 'escape')
         FROM tenants_with_intake() waiting (id), LATERAL (SELECT i.body FROM audit_intake i
           WHERE i.tenant_id = waiting.id ORDER BY i.position LIMIT 1) oldest
         UNION ALL SELECT 'checkpoint', h.tenant_id, to_json(oldest.time) #>> '{}'
         FROM audit_heads h, LATERAL (SELECT l.time FROM audit_log l
           WHERE l.tenant_id = h.tenant_id AND l.seq > coalesce((SELECT c.seq FROM audit_checkpoints c
             WHERE c.tenant_id = h.tenant_id AND c.published ORDER BY c.seq DESC LIMIT 1), 0)
           ORDER BY l.seq LIMIT 1) oldest;`,
    )}

    ${replaced(
      'installation_figures(as_of timestamptz)',
      `TABLE (broken_chains bigint, healthy bigint, failing bigint, unknown bigint,
              skew float8, unconfirmed float8)`,
      `RETURN QUERY SELECT
         (SELECT count(*) FROM tenants t WHERE 'broken' = (SELECT v.status FROM verifications v
            WHERE v.tenant_id = t.id AND v.status <> 'running' ORDER BY v.running_ms DESC, v.id DESC LIMIT 1)),
         count(*) FILTER (WHERE s.health ->> 'status' = 'healthy'),
         count(*) FILTER (WHERE s.health ->> 'status' = 'failing'),
         count(*) FILTER (WHERE s.health ->> 'status' IS NULL),
         extract(epoch FROM as_of - now())::float8,
         greatest(0, extract(epoch FROM greatest(as_of, now()) - confirmed_time()))::float8
       FROM servers s WHERE s.enabled;`,
    )}`;
}
