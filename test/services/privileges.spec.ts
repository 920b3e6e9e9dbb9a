import { Queue } from 'bullmq';
import { migrate } from '#libs/database';
import { openBackend } from '#libs/platform/queue';
import { checkDatabase } from '../../apps/cli/src/doctor/database.js';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres, programPath, sql } from '../../tools/harness/postgres.js';
import { Program, ROOT } from '../../tools/harness/program.js';

const STRANGERS = ['anon', 'authenticated', 'service_role'];
let postgres, gatehouse, url;

/** As Supabase sets a database up, and for every schema, so that the queues are not spared. */
const DEFAULT_PRIVILEGES = ['TABLES', 'SEQUENCES', 'FUNCTIONS', 'TYPES', 'SCHEMAS']
  .map((kind) => `ALTER DEFAULT PRIVILEGES GRANT ALL ON ${kind} TO ${STRANGERS.join()}`)
  .join(';');

/** PostgreSQL's own answer for every object there is, with what comes through PUBLIC. */
const RIGHTS = `
  WITH schemas AS (SELECT oid FROM pg_namespace WHERE nspname IN ('public', 'bullmq'))
  SELECT relname::text AS name FROM pg_class WHERE relnamespace IN (TABLE schemas) AND CASE
    WHEN relkind = 'S' THEN has_sequence_privilege($1, oid, 'USAGE, SELECT, UPDATE')
    WHEN relkind IN ('r', 'p', 'v', 'm') THEN has_table_privilege($1, oid, 'DELETE, TRUNCATE, TRIGGER')
      OR has_any_column_privilege($1, oid, 'SELECT, INSERT, UPDATE, REFERENCES') END
  UNION SELECT proname FROM pg_proc WHERE pronamespace IN (TABLE schemas) AND has_function_privilege($1, oid, 'EXECUTE')
  UNION SELECT typname FROM pg_type
    WHERE typnamespace IN (TABLE schemas) AND typtype IN ('e', 'd') AND has_type_privilege($1, oid, 'USAGE')
  UNION SELECT nspname FROM pg_namespace WHERE nspname = 'bullmq' AND has_schema_privilege($1, oid, 'USAGE, CREATE')
  ORDER BY 1`;

const rightsOf = async (role, at = url) => (await sql(at, RIGHTS, [role])).map(({ name }) => name);
const finding = async (name, at = url) =>
  (await checkDatabase(at)).findings.find(({ check }) => check === name);
const runMigrate = (at = url) => gatehouse.run('migrate', { DATABASE_URL: at }).succeeds();
const tool = (name, ...args) => new Program(programPath(name), args).succeeds();

beforeAll(async () => {
  [postgres, gatehouse] = await Promise.all([Postgres.create(), Gatehouse.prepare()]);
  url = await postgres.addManagedDatabase();
  await sql(
    postgres.url(),
    `CREATE ROLE anon; CREATE ROLE authenticated; CREATE ROLE service_role BYPASSRLS;
     CREATE ROLE nightly LOGIN BYPASSRLS; CREATE ROLE guest LOGIN`,
  );
});
afterAll(() => Promise.all([postgres.destroy(), gatehouse.destroy()]));

test('an owner that cannot make the role is told what to ask for', async () => {
  await sql(postgres.url(), 'CREATE DATABASE plain OWNER guest');
  await expect(migrate(postgres.url('guest', 'plain'))).rejects.toThrow(
    /CREATE ROLE gatehouse_app/,
  );
});

test("default privileges give nothing of Gatehouse's, and another application keeps its own", async () => {
  await sql(url, DEFAULT_PRIVILEGES);
  await sql(url, `CREATE TABLE todos (id serial); CREATE FUNCTION greet() RETURNS int RETURN 1`);
  expect(await runMigrate()).toContain('Revoked the rights of anon, authenticated, service_role');
  for (const role of STRANGERS)
    expect(await rightsOf(role)).toEqual(['greet', 'todos', 'todos_id_seq']);
  expect(await finding('privileges')).toMatchObject({ status: 'ok' });
  await sql(url, 'DROP TABLE todos; DROP FUNCTION greet');
});

test('doctor finds a later grant, and the next migration revokes it', async () => {
  await sql(
    postgres.url('postgres', 'gatehouse'),
    `GRANT SELECT (slug) ON tenants TO guest; GRANT EXECUTE ON FUNCTION record_events TO PUBLIC;
     GRANT SELECT ON agents TO anon WITH GRANT OPTION; SET ROLE anon; GRANT SELECT ON agents TO authenticated`,
  );
  expect(await finding('privileges')).toMatchObject({
    status: 'failed',
    message: expect.stringContaining('PUBLIC, anon, authenticated, guest'),
  });
  await migrate(url);
  for (const role of [...STRANGERS, 'guest']) expect(await rightsOf(role)).toEqual([]);
});

test('a user that is not the owner keeps what it had through PUBLIC or a group', async () => {
  await sql(
    url,
    `CREATE ROLE writers; CREATE ROLE service LOGIN IN ROLE writers, gatehouse_app;
     GRANT USAGE ON SCHEMA bullmq TO writers; GRANT ALL ON ALL TABLES IN SCHEMA bullmq TO writers;
     GRANT ALL ON ALL SEQUENCES IN SCHEMA bullmq TO PUBLIC; GRANT UPDATE (id) ON installation TO writers`,
  );
  const before = await rightsOf('service');
  await migrate(url);
  expect([await rightsOf('service'), await rightsOf('writers')]).toEqual([before, []]);
  const databaseUrl = postgres.url('service', 'gatehouse');
  await sql(databaseUrl, 'UPDATE installation SET id = id');
  await expect(sql(databaseUrl, `UPDATE installation SET master_key_check = ''`)).rejects.toThrow(
    'permission denied',
  );

  // BullMQ's functions were PUBLIC's to call.
  await runMigrate(databaseUrl);
  const backend = openBackend({ databaseUrl }, 'none');
  const queue = new Queue('trial', backend.options);
  try {
    await queue.add('job', {}, { jobId: 'one' });
    expect(await queue.getWaitingCount()).toBe(1);
  } finally {
    await queue.close().then(() => backend.close());
  }
});

test('a role that was made for backups can still dump, and do no more', async () => {
  await sql(
    url,
    `GRANT USAGE ON SCHEMA bullmq TO nightly; GRANT EXECUTE ON FUNCTION record_events TO nightly;
     GRANT SELECT ON ALL TABLES IN SCHEMA public, bullmq TO nightly;
     GRANT SELECT ON ALL SEQUENCES IN SCHEMA public, bullmq TO nightly`,
  );
  await migrate(url);
  expect(await tool('pg_dump', postgres.url('nightly', 'gatehouse'))).toContain(
    'COPY public.audit_log',
  );
  expect(await rightsOf('nightly')).not.toContain('record_events');
});

test("an upgrade revokes what the release's objects gave away, and gatehouse_backup reads every row", async () => {
  await sql(postgres.url(), 'CREATE DATABASE released OWNER owner');
  const [released, asSuperuser, asBackup] = ['owner', 'postgres', 'gatehouse_backup'].map((user) =>
    postgres.url(user, 'released'),
  );
  await tool(
    'pg_restore',
    '--exit-on-error',
    '-d',
    released,
    `${ROOT}/test/released/0.1.0/postgres.dump`,
  );
  await sql(released, DEFAULT_PRIVILEGES);
  for (const kind of ['TABLES', 'SEQUENCES', 'FUNCTIONS'])
    await sql(released, `GRANT ALL ON ALL ${kind} IN SCHEMA public, bullmq TO ${STRANGERS.join()}`);
  expect(await rightsOf('anon', released)).toContain('record_events');
  await runMigrate(released);
  for (const role of STRANGERS) expect(await rightsOf(role, released)).toEqual([]);

  // Whoever may create roles, in any database, could take the name.
  await sql(postgres.url(), 'CREATE ROLE gatehouse_backup LOGIN');
  await migrate(released);
  expect(await rightsOf('gatehouse_backup', released)).toEqual([]);
  await sql(released, 'GRANT SELECT ON migrations TO gatehouse_backup');
  expect(await finding('backup', released)).toMatchObject({ status: 'failed' });
  const dump = async (...args) =>
    (await tool('pg_dump', '--data-only', ...args)).replace(
      /^(\\(un)?restrict|SET row_security) .*/gm,
      '',
    );
  await expect(dump('--enable-row-security', asBackup)).rejects.toThrow('permission denied');
  await migrate(released);
  expect(await finding('backup', released)).toBeUndefined();
  expect(await dump('--enable-row-security', asBackup)).toBe(await dump(asSuperuser));
  await expect(sql(asBackup, 'DELETE FROM agents')).rejects.toThrow('permission denied');
  expect(await sql(asSuperuser, 'SELECT FROM agents')).not.toEqual([]);
  expect(await sql(released, 'SELECT FROM agents')).toEqual([]);

  await sql(asSuperuser, 'GRANT gatehouse_backup TO owner');
  expect(await sql(released, 'SELECT FROM agents')).toEqual([]);
  expect(await dump('--enable-row-security', '--role=gatehouse_backup', released)).toBe(
    await dump(asSuperuser),
  );
});
