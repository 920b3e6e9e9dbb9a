import { randomBytes } from 'node:crypto';
import { schemaDrift } from '#libs/database';
import { migrations } from '../../migrations/index.js';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres, sql } from '../../tools/harness/postgres.js';

let postgres, gatehouse, url;
let databases = 0;

beforeAll(async () => {
  postgres = await Postgres.create();
});
afterAll(() => postgres?.destroy());

beforeEach(async () => {
  const name = `gatehouse_${++databases}`;
  await sql(postgres.url(), `CREATE DATABASE ${name}`);
  url = postgres.url('postgres', name);
  gatehouse = await Gatehouse.prepare({ DATABASE_URL: url });
});
afterEach(() => gatehouse?.destroy());

const migrate = () => gatehouse.run('migrate').succeeds();

async function expectRefusal(command, cause, variables = {}) {
  const output = await gatehouse.run(command, variables).fails();
  expect(output).toMatch(cause);
  expect(output).not.toMatch(/^\s+at /m);
}

it('migrates once, however often and however many ask at the same time', async () => {
  const outputs = [...(await Promise.all([migrate(), migrate()])), await migrate()];
  const applied = outputs.map((output) => Number(/(\d+) migrations applied/.exec(output)[1]));
  expect(applied.sort()).toEqual([0, 0, migrations.length]);
  expect(await sql(url, 'SELECT FROM migrations')).toHaveLength(migrations.length);
});

it('has entities that match the migrations, and notices when they do not', async () => {
  await migrate();
  expect(await schemaDrift(url)).toEqual([]);

  await sql(url, 'ALTER TABLE agents ADD COLUMN nickname text');
  expect(await schemaDrift(url)).toEqual([expect.stringContaining('nickname')]);
});

it('leaves the database unchanged when a migration fails', async () => {
  await sql(url, 'CREATE TABLE reports ()');
  await expectRefusal('migrate', /unchanged.*"reports" already exists/);
  expect(await sql(url, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`)).toEqual([
    { tablename: 'reports' },
  ]);
});

it('refuses a database that is not migrated', async () => {
  await expectRefusal('api', /Run "gatehouse migrate"/);
});

it('refuses a database that a newer release migrated', async () => {
  await migrate();
  await sql(url, `INSERT INTO migrations (timestamp, name) VALUES (9999999999999, 'Future')`);
  await Promise.all(['api', 'migrate'].map((command) => expectRefusal(command, /newer Gatehouse/)));
});

it('refuses another master key than the first', async () => {
  await migrate();
  await (await gatehouse.start('api')).stop();
  const variables = { GATEHOUSE_MASTER_KEY: randomBytes(32).toString('base64') };
  await expectRefusal('api', /master key.*GATEHOUSE_MASTER_KEY/, variables);
});
