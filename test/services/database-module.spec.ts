import 'reflect-metadata';
import { randomUUID } from 'node:crypto';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { getRepositoryToken, TypeOrmModule } from '@nestjs/typeorm';
import { DataSource, EntityManager } from 'typeorm';
import { Database, Tenant } from '#libs/database';
import { ConfigModule, DatabaseModule, nestOptions } from '#libs/nest';
import { readConfig } from '#libs/platform/config';
import { createLogger } from '#libs/platform/log';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres, sql } from '../../tools/harness/postgres.js';
import { eventually } from '../../tools/harness/program.js';

const [ours, theirs] = [randomUUID(), randomUUID()];
let postgres, gatehouse;

beforeAll(async () => {
  postgres = await Postgres.create();
  // A superuser, whom row-level security does not bind.
  gatehouse = await Gatehouse.prepare({ DATABASE_URL: postgres.url() });
  await gatehouse.run('migrate').succeeds();
  await sql(
    postgres.url(),
    'INSERT INTO tenants (id, slug, name, version, created_at) SELECT id, id, id, 1, now() FROM unnest($1::uuid[]) id',
    [[ours, theirs]],
  );
});
afterAll(async () => {
  await gatehouse?.destroy();
  await postgres?.destroy();
});

function openApp(providers = []) {
  const log = createLogger('test', 'fatal');
  class TestModule {}
  const config = ConfigModule.forRoot(readConfig(gatehouse.env), log);
  const imports = [config, DatabaseModule, TypeOrmModule.forFeature([Tenant])];
  Module({ imports, providers })(TestModule);
  return NestFactory.createApplicationContext(TestModule, nestOptions(log));
}

describe('what @nestjs/typeorm lets a provider inject', () => {
  let app, repository;
  beforeAll(async () => {
    app = await openApp();
    repository = app.get(getRepositoryToken(Tenant));
  });
  afterAll(() => app?.close());

  it.each([
    ['a repository', () => repository.find()],
    ['a write', () => repository.update({ id: theirs }, { name: 'changed' })],
    ['a query builder', () => repository.createQueryBuilder().getMany()],
    ['the entity manager', () => app.get(EntityManager).find(Tenant)],
    ['raw SQL', () => app.get(DataSource).query('SELECT * FROM tenants')],
    ['a transaction', () => app.get(DataSource).transaction((manager) => manager.find(Tenant))],
    ['a query runner', () => app.get(DataSource).createQueryRunner()],
    [
      "a repository beside a tenant's transaction",
      () => app.get(Database).forTenant(ours, () => repository.find()),
    ],
  ])('refuses %s', async (_, query) => {
    await expect((async () => query())()).rejects.toThrow(/outside row-level security/);
  });

  it("sees one tenant once it is bound to that tenant's transaction", async () => {
    const rows = await app
      .get(Database)
      .forTenant(ours, ({ manager }) => manager.withRepository(repository).find());
    expect(rows.map(({ id }) => id)).toEqual([ours]);
  });
});

it("serves the providers' shutdown hooks, and then closes every connection", async () => {
  let counted;
  const app = await openApp([
    {
      provide: 'last reader',
      inject: [Database],
      useFactory: (database) => ({
        async onApplicationShutdown() {
          counted = await database.forTenant(ours, ({ manager }) => manager.count(Tenant));
        },
      }),
    },
  ]);
  const [database, source] = [app.get(Database), app.get(DataSource)];
  await app.close();
  expect([counted, source.isInitialized]).toEqual([1, false]);
  await expect(database.acrossTenants('SELECT 1')).rejects.toThrow(/unavailable/);
  const open = `SELECT FROM pg_stat_activity WHERE application_name = 'gatehouse'`;
  await eventually(async () => (await sql(postgres.url(), open)).length === 0);
});

describe.each(['api', 'worker'])('gatehouse %s', (command) => {
  it('says once that it cannot connect, and does not try again', async () => {
    const DATABASE_URL = postgres.url('postgres', 'missing');
    expect((await gatehouse.run(command, { DATABASE_URL }).fails()).trim()).toMatch(
      /^Cannot connect to the database at DATABASE_URL: .*"missing" does not exist.*$/,
    );
  });

  it('says only that the schema is out of date', async () => {
    const DATABASE_URL = postgres.url('postgres', 'template1');
    expect((await gatehouse.run(command, { DATABASE_URL }).fails()).trim()).toBe(
      'The database schema is not up to date. Run "gatehouse migrate" first.',
    );
  });

  it('stops without a complaint', async () => {
    const program = await gatehouse.start(command);
    await program.stop();
    expect(program.output).not.toMatch(/"level":[456]0/);
  });
});
