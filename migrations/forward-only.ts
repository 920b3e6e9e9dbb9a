import type { MigrationInterface, QueryRunner } from 'typeorm';

const CREATES =
  /\b(?:CREATE (?:OR REPLACE |UNLOGGED |MATERIALIZED )?(?:TABLE|VIEW|SEQUENCE|FUNCTION|PROCEDURE|TYPE|DOMAIN)(?: IF NOT EXISTS)?|RENAME TO)\s+(\w+)/g;

export abstract class ForwardOnlyMigration implements MigrationInterface {
  protected abstract readonly sql: string;

  /** Other roles lose their rights on these at every migration. A test checks that none is missed. */
  createdNames(): string[] {
    return [...this.sql.matchAll(CREATES)].map(([, name]) => name as string);
  }

  async up(runner: QueryRunner): Promise<void> {
    await runner.query(this.sql);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('Migrations only go forward: restore a backup instead.'));
  }
}

export const EVERYTHING = 'SELECT, INSERT, UPDATE, DELETE';

/** Lets the apps do `privileges` on the rows of the transaction's tenant, and on no others. */
export function sealByTenant(table: string, privileges: string, column = 'tenant_id'): string {
  return `
    ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY own_tenant ON ${table} TO gatehouse_app
      USING (${column} = nullif(current_setting('gatehouse.tenant', true), '')::uuid);
    GRANT ${privileges} ON ${table} TO gatehouse_app;`;
}

/** Forced row security binds the owner too, and so the functions that run as the owner. */
export function openToOwner(table: string, command: 'SELECT' | 'INSERT'): string {
  const clause = command === 'INSERT' ? 'WITH CHECK' : 'USING';
  return `CREATE POLICY owner_${command} ON ${table} FOR ${command} TO CURRENT_USER ${clause} (true);`;
}

/** A narrow way across tenants: it runs as the owner, and only the apps may call it. */
export function crossTenantFunction(signature: string, returns: string, body: string): string {
  return `
    CREATE FUNCTION ${signature} RETURNS ${returns}
      LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, public, pg_temp
      AS $$ BEGIN ${body} END $$;
    REVOKE ALL ON FUNCTION ${signature} FROM PUBLIC;
    GRANT EXECUTE ON FUNCTION ${signature} TO gatehouse_app;`;
}
