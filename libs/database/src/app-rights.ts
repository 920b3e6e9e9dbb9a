import { ServiceError } from '#libs/platform/config';
import { migrations } from '../../../migrations/index.js';
import { ownNames, type Query } from './privileges.js';

/** Without tenant_keys, a table of the same name is another application's. A missing role has no rights. */
const CLOSED_OBJECTS = `
  WITH app AS (SELECT (SELECT oid FROM pg_roles WHERE rolname = 'gatehouse_app') AS role),
  objects (name, schema, open) AS (
    SELECT relname::text, relnamespace, has_table_privilege(role, oid, 'SELECT') FROM app, pg_class
    WHERE relkind IN ('r', 'p') AND relname = ANY ($1)
    UNION ALL SELECT proname::text, pronamespace, has_function_privilege(role, oid, 'EXECUTE') FROM app, pg_proc
    WHERE prosecdef AND prorettype <> 'trigger'::regtype AND proname = ANY ($1)
  ), own AS (SELECT * FROM objects WHERE schema = to_regnamespace('public'))
  SELECT DISTINCT name FROM own
  WHERE open IS NOT TRUE AND EXISTS (SELECT FROM own WHERE name = 'tenant_keys') ORDER BY name`;

const NAMED = 3;

async function closedObjects(query: Query): Promise<string[]> {
  const closed = (await query<{ name: string }>(CLOSED_OBJECTS, [ownNames()])).map(
    ({ name }) => name,
  );
  if (closed.length === 0 || closed.includes('migrations')) return closed;
  // What a pending migration would create is not yet Gatehouse's.
  const applied = await query<{ name: string }>('SELECT name FROM public.migrations');
  const created = migrations
    .filter((Migration) => applied.some(({ name }) => name === Migration.name))
    .flatMap((Migration) => new Migration().createdNames());
  return closed.filter((name) => created.includes(name));
}

/**
 * pg_restore grants rights last, so a restore that stopped anywhere shows in them. They are not granted
 * again here, since rows, constraints or row security may be missing too.
 */
export async function incompleteRestore(query: Query): Promise<ServiceError | undefined> {
  const closed = await closedObjects(query);
  if (closed.length === 0) return undefined;
  const more = closed.length > NAMED ? ` and ${closed.length - NAMED} more` : '';
  return new ServiceError(
    'Cannot use the database at DATABASE_URL',
    `the role gatehouse_app lacks its rights on ${closed.slice(0, NAMED).join(', ')}${more}, so a restore is incomplete, or they were revoked`,
    'Restore the dump into a new, empty database, with --single-transaction and without --no-acl: see docs/operations/back-up-and-restore.md. If they were revoked, grant them again.',
  );
}

export async function requireCompleteRestore(query: Query): Promise<void> {
  const error = await incompleteRestore(query);
  if (error) throw error;
}
