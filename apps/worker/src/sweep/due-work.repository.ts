import { Injectable } from '@nestjs/common';
import { Database } from '#libs/database';

interface Due<Id = string> {
  readonly tenantId: string;
  readonly id: Id;
}

const ago = (ms: number): Date => new Date(Date.now() - ms);

/** The SQL functions that find due work across tenants. They give only ids. */
@Injectable()
export class DueWorkRepository {
  constructor(private readonly database: Database) {}

  chains(): Promise<string[]> {
    return this.tenants('tenants_with_intake()');
  }

  checkpoints(busyMs: number, idleMs: number): Promise<string[]> {
    return this.tenants('tenants_to_checkpoint($1, $2)', ago(busyMs), ago(idleMs));
  }

  tidying(everyMs: number): Promise<string[]> {
    return this.tenants('tenants_to_tidy($1)', ago(everyMs));
  }

  approvals(): Promise<string[]> {
    return this.tenants('tenants_with_approvals_due($1)', new Date());
  }

  verifications(day: string): Promise<string[]> {
    return this.tenants('tenants_unverified_on($1)', day);
  }

  /** Webhooks with a delivery to make and, without an id, tenants with events to look through. */
  notifications(): Promise<Due<string | null>[]> {
    return this.rows('webhooks_due($1) UNION ALL SELECT tenants_to_notify(), NULL', new Date());
  }

  pushes(): Promise<Due[]> {
    return this.rows('siem_destinations_due()');
  }

  schedules(ended: Date): Promise<Due[]> {
    return this.rows('report_schedules_due($1)', ended);
  }

  keys(): Promise<Due[]> {
    return this.rows('keys_due($1)', new Date());
  }

  rechecks(everyMs: number): Promise<Due[]> {
    return this.rows('servers_unchecked_since($1)', ago(everyMs));
  }

  silentConnectors(silenceMs: number): Promise<Due[]> {
    return this.rows('silent_connectors($1)', `${silenceMs} ms`);
  }

  unfinished(): Promise<(Due & { job: 'verify' | 'report' })[]> {
    return this.database.acrossTenants(
      'SELECT job, tenant AS "tenantId", id FROM unfinished_work()',
    );
  }

  private async tenants(call: string, ...values: unknown[]): Promise<string[]> {
    const rows = await this.database.acrossTenants<{ id: string }>(`SELECT ${call} AS id`, values);
    return rows.map(({ id }) => id);
  }

  private rows(from: string, ...values: unknown[]): Promise<Due[]> {
    return this.database.acrossTenants(`SELECT tenant AS "tenantId", id FROM ${from}`, values);
  }
}
