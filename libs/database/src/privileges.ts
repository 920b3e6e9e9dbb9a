import type pg from 'pg';
import { migrations } from '../../../migrations/index.js';

/** Gives a statement's rows. */
export type Query = <Row extends pg.QueryResultRow>(
  sql: string,
  values?: unknown[],
) => Promise<Row[]>;

/** A right of another role, or of PUBLIC, and the statements that end it. */
export interface ForeignRight {
  readonly role: string;
  readonly revoke: string;
}

/** The schema may hold another application's objects too, so Gatehouse's are known by name. */
export const ownNames = (): string[] => [
  'migrations',
  ...migrations.flatMap((Migration) => new Migration().createdNames()),
];

const OBJECTS = `
  named AS (
    SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE n.nspname = 'bullmq' OR (n.nspname = 'public' AND c.relname = ANY ($1))
  ), relations AS (
    SELECT c.*, CASE c.relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END AS kind, c.oid::regclass::text AS name
    FROM pg_class c
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'S') AND (c.oid IN (TABLE named) OR c.relkind = 'S' AND c.oid IN (
      SELECT objid FROM pg_depend
      WHERE classid = 'pg_class'::regclass AND refclassid = 'pg_class'::regclass AND refobjid IN (TABLE named)))
  ), objects (kind, name, owner, acl, columns) AS (
    SELECT kind, name, relowner, relacl, '' FROM relations
    UNION ALL SELECT kind, name, relowner, attacl, format(' (%I)', attname) FROM relations r
      JOIN pg_attribute ON attrelid = r.oid AND attacl IS NOT NULL AND NOT attisdropped
    UNION ALL SELECT 'ROUTINE', p.oid::regprocedure::text, proowner, coalesce(proacl, acldefault('f', proowner)), ''
      FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace
      WHERE nspname = 'bullmq' OR (nspname = 'public' AND proname = ANY ($1))
    UNION ALL SELECT 'TYPE', t.oid::regtype::text, typowner, coalesce(typacl, acldefault('T', typowner)), ''
      FROM pg_type t JOIN pg_namespace n ON n.oid = typnamespace
      WHERE (typacl IS NOT NULL OR typtype IN ('e', 'd'))
        AND (nspname = 'bullmq' OR (nspname = 'public' AND typname = ANY ($1)))
    UNION ALL SELECT 'SCHEMA', 'bullmq', nspowner, nspacl, '' FROM pg_namespace WHERE nspname = 'bullmq'
  )`;

/**
 * Members of gatehouse_app are Gatehouse's own users. A backup role keeps its right to read: gatehouse_backup,
 * or one that bypasses row security and can write no table. Supabase's service_role bypasses it too, but can write.
 *
 * Gatehouse's own users keep what they had through PUBLIC or a group, which they need if they are not the owner.
 * What PostgreSQL gives PUBLIC by itself goes to gatehouse_app, and anything else to each of them.
 */
const FOREIGN_RIGHTS = `
  WITH ${OBJECTS}, rights AS (
    SELECT kind, name, owner, columns, grantee, privilege_type AS privilege FROM objects, aclexplode(acl)
    WHERE grantee <> owner AND (grantee = 0 OR NOT pg_has_role(grantee, 'gatehouse_app', 'MEMBER'))
  ), readers AS (
    SELECT oid FROM pg_roles WHERE rolname = 'gatehouse_backup' OR rolbypassrls AND oid IN (
      SELECT grantee FROM rights WHERE kind = 'TABLE' GROUP BY grantee HAVING every(privilege = 'SELECT'))
  ), unwanted AS (
    SELECT *, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role,
      grantee = 0 AND kind IN ('ROUTINE', 'TYPE') AS built_in
    FROM rights
    WHERE NOT (grantee IN (TABLE readers) AND (privilege = 'SELECT' OR (kind, privilege) = ('SCHEMA', 'USAGE')))
  ), users AS MATERIALIZED (
    SELECT oid FROM pg_roles WHERE rolcanlogin AND pg_has_role(oid, 'gatehouse_app', 'USAGE')
  ), handed_over AS (
    SELECT u.*, CASE WHEN built_in THEN 'gatehouse_app' ELSE (
      SELECT string_agg(oid::regrole::text, ', ') FROM users
      WHERE NOT pg_has_role(oid, owner, 'USAGE') AND (grantee = 0 OR pg_has_role(oid, grantee, 'USAGE'))) END AS heirs
    FROM unwanted u
  )
  SELECT role, concat_ws('; ',
    format('REVOKE %s ON %s %s FROM %s CASCADE', string_agg(DISTINCT privilege, ', '), kind, name, role),
    'GRANT ' || string_agg(privilege || columns, ', ') || format(' ON %s %s TO ', kind, name) || heirs) AS revoke
  FROM handed_over GROUP BY role, kind, name, heirs ORDER BY role`;

/** Row security still binds a user of Gatehouse that is a member of gatehouse_backup, until it switches to that role. */
const BACKUP_POLICY = `FOR SELECT TO gatehouse_backup
  USING (current_user = 'gatehouse_backup' OR NOT pg_has_role('gatehouse_app', 'MEMBER'))`;

/**
 * Roles span a server, and whoever may create one could take this name. So the owner asks for it, by letting it
 * read `migrations`. A table's policy and grant are made together, so that a dump is either whole or refused.
 */
const BACKUP_GRANTS = `
  WITH ${OBJECTS}, backup AS (
    SELECT oid FROM pg_roles
    WHERE rolname = 'gatehouse_backup' AND has_table_privilege(oid, 'public.migrations', 'SELECT'))
  SELECT 'GRANT USAGE ON SCHEMA bullmq TO gatehouse_backup' AS sql FROM backup, pg_namespace n
  WHERE nspname = 'bullmq' AND NOT has_schema_privilege(backup.oid, n.oid, 'USAGE')
  UNION ALL
  SELECT format('GRANT SELECT ON %s %s TO gatehouse_backup', kind, name) || CASE WHEN relrowsecurity THEN format(
    '; DROP POLICY IF EXISTS backup ON %1$s; CREATE POLICY backup ON %1$s %2$s', name, $2::text) ELSE '' END
  FROM backup, relations r
  WHERE NOT has_table_privilege(backup.oid, r.oid, 'SELECT') OR relrowsecurity AND NOT EXISTS (
    SELECT FROM pg_policy WHERE polrelid = r.oid AND polname = 'backup' AND backup.oid = ANY (polroles))`;

/** Default privileges give other roles rights on whatever is created, and so does a restore. */
export const foreignRights = (query: Query): Promise<ForeignRight[]> =>
  query<ForeignRight>(FOREIGN_RIGHTS, [ownNames()]);

export const holdersOf = (rights: readonly ForeignRight[]): string[] => [
  ...new Set(rights.map(({ role }) => role)),
];

/** Returns the roles that lost a right. With nothing to revoke it only reads. */
export async function revokeForeignRights(query: Query): Promise<string[]> {
  const rights = await foreignRights(query);
  if (rights.length === 0) return [];
  await query(rights.map(({ revoke }) => revoke).join(';'));
  // PostgreSQL only warns of a REVOKE that has no effect.
  const left = holdersOf(await foreignRights(query));
  if (left.length > 0)
    throw new Error(`only the owner of the tables can revoke the rights of ${left.join(', ')}`);
  return holdersOf(rights);
}

/** What would let gatehouse_backup read every row, if the operator has asked for that. */
export async function missingBackupGrants(query: Query): Promise<string[]> {
  return (await query<{ sql: string }>(BACKUP_GRANTS, [ownNames(), BACKUP_POLICY])).map(
    ({ sql }) => sql,
  );
}
