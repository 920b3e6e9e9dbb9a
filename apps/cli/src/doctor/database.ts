import pg from 'pg';
import { DatabaseUnavailable, DISK_FULL, DISK_PROBE, MIGRATION_NAMES } from '#libs/database';
import { describeError } from '#libs/platform/log';
import { failed, ok, warning, type Finding } from './finding.js';

export interface DatabaseReport {
  readonly findings: readonly Finding[];
  /** Where the keys can be looked at. Without it, `absence` says why they cannot. */
  readonly url?: string;
  readonly absence?: 'fresh' | 'held';
  readonly upToDate?: boolean;
}

interface DatabaseStatus {
  readonly version: string;
  readonly readOnly: boolean;
  readonly fsync: boolean;
  readonly user: string;
  readonly createsRoles: boolean;
  readonly createsTables: boolean;
  readonly migrated: boolean;
  /** These two are null if gatehouse_app does not exist. */
  readonly isMember: boolean | null;
  readonly bypasses: boolean | null;
}

const TESTED_VERSION = 15;

const FACTS = `
  SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
    current_setting('transaction_read_only')::boolean AS "readOnly",
    current_setting('fsync')::boolean AS fsync,
    me.rolname AS "user", me.rolsuper OR me.rolcreaterole AS "createsRoles",
    has_schema_privilege('public', 'CREATE') AS "createsTables",
    to_regclass('public.migrations') IS NOT NULL AS migrated,
    pg_has_role(app.oid, 'MEMBER') AS "isMember", app.rolsuper OR app.rolbypassrls AS bypasses
  FROM pg_roles me LEFT JOIN pg_roles app ON app.rolname = 'gatehouse_app'
  WHERE me.rolname = current_user`;

export async function checkDatabase(url: string, embedded = false): Promise<DatabaseReport> {
  const client = new pg.Client({ connectionString: url, application_name: 'gatehouse doctor' });
  client.on('error', () => undefined);
  try {
    await client.connect();
  } catch (error) {
    const fix =
      'Start PostgreSQL, and check the host, port, user, password and name in DATABASE_URL.';
    return {
      findings: [
        asFullDisk(error) ?? failed('database', `Cannot connect: ${describeError(error)}.`, fix),
      ],
    };
  }
  try {
    const [facts] = (await client.query<DatabaseStatus>(FACTS)).rows as [DatabaseStatus];
    const applied = facts.migrated
      ? (await client.query<{ name: string }>('SELECT name FROM public.migrations')).rows
      : [];
    const schema = checkSchema(applied.map(({ name }) => name));
    const upToDate = schema.status === 'ok';
    const full = await client.query(DISK_PROBE).then(() => undefined, asFullDisk);
    return {
      url,
      upToDate,
      findings: [full ?? checkServer(facts, embedded), schema, checkRole(facts, upToDate)],
    };
  } catch (error) {
    const fix = 'Name the owner of the database in DATABASE_URL.';
    return { findings: [failed('database', `Cannot read it: ${describeError(error)}.`, fix)] };
  } finally {
    await client.end();
  }
}

export const embeddedDatabase = (state: string): Finding =>
  ok('database', `The embedded database ${state}.`);

export const fullDisk = (details: string): Finding =>
  failed(
    'database',
    `Its disk is full: ${details}.`,
    'Free some space. Gatehouse needs no restart.',
  );

const asFullDisk = (error: unknown): Finding | undefined =>
  new DatabaseUnavailable(error).reason === DISK_FULL ? fullDisk(describeError(error)) : undefined;

function checkServer({ version, readOnly, fsync }: DatabaseStatus, embedded: boolean): Finding {
  const name = `PostgreSQL ${version}`;
  if (embedded) return embeddedDatabase(`opens (${name})`);
  if (readOnly)
    return failed(
      'database',
      `${name} is read-only.`,
      'Point DATABASE_URL at a primary that takes writes.',
    );
  if (parseInt(version) < TESTED_VERSION)
    return warning('database', `${name} is untested.`, `Upgrade to ${TESTED_VERSION} or later.`);
  if (!fsync)
    return warning(
      'database',
      `${name} does not fsync, so a crash can lose records.`,
      'Set fsync = on.',
    );
  return ok('database', `${name} answers.`);
}

function checkSchema(applied: readonly string[]): Finding {
  if (applied.some((name) => !MIGRATION_NAMES.includes(name)))
    return failed(
      'migrations',
      'A newer Gatehouse has migrated the database.',
      'Upgrade this one.',
    );
  const pending = MIGRATION_NAMES.filter((name) => !applied.includes(name)).length;
  if (pending === 0) return ok('migrations', `All ${applied.length} are applied.`);
  return warning(
    'migrations',
    `Pending: ${pending} of ${MIGRATION_NAMES.length}.`,
    '"gatehouse start" applies them. Before api, proxy or worker, run "gatehouse migrate".',
  );
}

function checkRole(facts: DatabaseStatus, upToDate: boolean): Finding {
  const { user, createsRoles, createsTables, migrated, isMember, bypasses } = facts;
  const asSuperuser = (sql: string): string => `As a superuser, run: ${sql};`;
  const grant = `GRANT gatehouse_app TO ${pg.escapeIdentifier(user)}`;
  if (bypasses)
    return failed(
      'role',
      'gatehouse_app bypasses row-level security, which keeps tenants apart.',
      asSuperuser('ALTER ROLE gatehouse_app NOSUPERUSER NOBYPASSRLS'),
    );
  // Only the first migration makes the role and joins it.
  if (!isMember && (migrated || !createsRoles))
    return failed(
      'role',
      `${user} cannot switch to the role gatehouse_app.`,
      asSuperuser(isMember === null ? `CREATE ROLE gatehouse_app; ${grant}` : grant),
    );
  if (!upToDate && !createsTables)
    return failed(
      'role',
      `${user} cannot create tables, so no migration can run.`,
      'Name the owner of the database in DATABASE_URL.',
    );
  return ok('role', `${user} can ${isMember ? 'switch to' : 'set up'} the role gatehouse_app.`);
}
