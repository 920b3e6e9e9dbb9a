import { sql } from '../../tools/harness/postgres.js';
import { eventually } from '../../tools/harness/program.js';

export const keysOf = async (tenant, purpose) =>
  (await tenant.api('GET', '/keys?limit=1000')).items.filter((key) => key.purpose === purpose);

export const statesOf = async (tenant, purpose) =>
  (await keysOf(tenant, purpose)).map(({ state }) => state);

/** Makes a tenant's keys older, since overlaps and schedules are too long to wait for. */
export const age = (deployment, tenant, interval) =>
  deployment.asSuperuser(
    `UPDATE tenant_keys SET due_at = due_at - $2::interval, replaced_at = replaced_at - $2::interval,
       replaced_running_ms = replaced_running_ms - extract(epoch FROM $2::interval) * 1000
     WHERE tenant_id = $1`,
    [tenant.id, interval],
  );

export const retired = (tenant, purpose) =>
  eventually(async () => !(await statesOf(tenant, purpose)).includes('retiring'));

export const sealedColumnsAt = (url) =>
  sql(
    url,
    `SELECT table_name AS table, column_name AS column FROM information_schema.columns
     WHERE table_schema = 'public' AND column_name LIKE 'sealed%' ORDER BY 1, 2`,
  );
