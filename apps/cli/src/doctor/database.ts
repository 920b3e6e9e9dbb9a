import pg from 'pg';
import {
  DatabaseUnavailable,
  DISK_FULL,
  DISK_PROBE,
  incompleteRestore,
  MIGRATION_NAMES,
  type Query,
} from '#libs/database';
import type { ServiceError } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';
import { cannotConnect, PostgresClient, probeDatabase, type Pooler } from '#libs/platform/postgres';
import { failed, fromStartupError, ok, warning, type Finding } from './finding.js';
import { checkPrivileges } from './privileges.js';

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
  readonly createsQueues: boolean;
  /** These three are null if gatehouse_app does not exist. */
  readonly isMember: boolean | null;
  readonly bypasses: boolean | null;
  readonly seesSchema: boolean | null;
}

const TESTED_VERSION = 15;

const FACTS = `
  SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
    current_setting('transaction_read_only')::boolean AS "readOnly",
    current_setting('fsync')::boolean AS fsync,
    me.rolname AS "user", me.rolsuper OR me.rolcreaterole AS "createsRoles",
    has_schema_privilege('public', 'CREATE') AS "createsTables",
    to_regclass('public.migrations') IS NOT NULL AS migrated,
    to_regnamespace('bullmq') IS NOT NULL OR has_database_privilege(current_database(), 'CREATE') AS "createsQueues",
    has_schema_privilege(app.oid, 'public', 'USAGE') AS "seesSchema",
    -- From version 16, a role's maker is its member without the right to switch to it.
    pg_has_role(app.oid, CASE WHEN current_setting('server_version_num')::int < 160000 THEN 'MEMBER' ELSE 'SET' END)
      AS "isMember",
    app.rolsuper OR app.rolbypassrls AS bypasses
  FROM pg_roles me LEFT JOIN pg_roles app ON app.rolname = 'gatehouse_app'
  WHERE me.rolname = current_user`;

export async function checkDatabase(url: string, embedded = false): Promise<DatabaseReport> {
  let pooler: Pooler, client: pg.Client;
  try {
    pooler = await probeDatabase(url);
    client = new PostgresClient({ connectionString: url, application_name: 'gatehouse doctor' });
    await client
      .on('error', () => undefined)
      .connect()
      .catch(cannotConnect);
  } catch (error) {
    const refusal = error as ServiceError;
    return { findings: [asFullDisk(refusal.cause) ?? fromStartupError('database', refusal)] };
  }
  const query: Query = async <Row extends pg.QueryResultRow>(sql: string, values?: unknown[]) =>
    (await client.query<Row>(sql, values)).rows;
  try {
    const [facts] = (await client.query<DatabaseStatus>(FACTS)).rows as [DatabaseStatus];
    const incomplete = await incompleteRestore(query);
    if (incomplete)
      return { findings: [checkServer(facts, embedded), fromStartupError('role', incomplete)] };
    const applied = facts.migrated
      ? (await client.query<{ name: string }>('SELECT name FROM public.migrations')).rows
      : [];
    const schema = checkSchema(applied.map(({ name }) => name));
    const upToDate = schema.status === 'ok';
    const full = await client.query(DISK_PROBE).then(() => undefined, asFullDisk);
    return {
      url,
      upToDate,
      findings: [
        full ?? checkServer(facts, embedded),
        ...checkPooler(pooler),
        schema,
        checkRole(facts, upToDate),
        // The embedded database has no other roles.
        ...(upToDate && !embedded && facts.isMember ? await checkPrivileges(query) : []),
      ],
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

function checkPooler(pooler: Pooler): Finding[] {
  if (pooler === 'none' || pooler === 'relay') return [];
  if (pooler === 'transaction') return [ok('pooler', 'A pooler in transaction mode is in use.')];
  return [
    warning(
      'pooler',
      'A pooler in session mode seems to be in use, so connections are renewed every second.',
      'Use transaction mode, or connect to PostgreSQL directly.',
    ),
  ];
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
  const asSuperuser = (sql: string): string => `As an administrator, run: ${sql};`;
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
  if (facts.seesSchema === false)
    return failed(
      'role',
      'gatehouse_app cannot use the schema public.',
      asSuperuser('GRANT USAGE ON SCHEMA public TO gatehouse_app'),
    );
  if ((!upToDate && !createsTables) || !facts.createsQueues)
    return failed(
      'role',
      `${user} cannot create tables and schemas, so no migration can run.`,
      'Name the owner of the database in DATABASE_URL.',
    );
  return ok('role', `${user} can ${isMember ? 'switch to' : 'set up'} the role gatehouse_app.`);
}
