import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { ChainWalk, checkpointAt, findLoss, recordLoss, surveyCheckpoints } from '#libs/audit';
import { verifyPack } from '#libs/audit/evidence';
import { readSettings } from '#libs/platform/config';
import { openStorage } from '#libs/platform/storage';
import { nameOf } from '../../libs/audit/src/checkpoints/external.js';
import { checkCheckpoints } from '../../apps/cli/src/doctor/checkpoints.js';
import { diagnose } from '../../apps/cli/src/doctor/diagnose.js';
import { Postgres, programPath, sql } from '../../tools/harness/postgres.js';
import { eventually, Program, ROOT } from '../../tools/harness/program.js';
import { withApprovals } from '../support/approvals.js';
import { chained } from '../support/database.js';
import { useDeployment } from '../support/deployment.js';
import { withKeeper } from '../support/keeper.js';
import { forgersKey, joined, linesOf, relinked, sha256, zipOf } from '../support/pack-files.js';
import { fingerprintsOf, runVerify, savePack } from '../support/packs.js';
import { RawAgent } from '../support/raw-agent.js';
import { secondOpinion } from '../support/second-verifier.js';
import { unzip } from '../support/unzip.js';
import { numbersAllowed } from './helpers.js';

// One story, in the order of docs/operations/back-up-and-restore.md.
const deployment = useDeployment({}, 'postgres');
const tool = (name, ...args) => new Program(programPath(name), args).succeeds();
const recover = (...args) => deployment.gatehouse.run(['recover', ...args]).succeeds();
const query = (text, tenant) => deployment.asSuperuser(text, [tenant.id]);
const gapsOf = (tenant) =>
  query(`SELECT FROM audit_log WHERE tenant_id = $1 AND type = 'audit.gap'`, tenant);
const statusesOf = async (tenant) =>
  (await query('SELECT status FROM verifications WHERE tenant_id = $1', tenant)).map(
    ({ status }) => status,
  );
const lastSigned = async (tenant) =>
  (await query('SELECT max(seq)::int FROM audit_checkpoints WHERE tenant_id = $1', tenant))[0].max;

const doctor = async (check, variables = {}) =>
  (await diagnose({ ...deployment.gatehouse.env, ...variables }, 60_000)).filter((finding) =>
    check.test(finding.check),
  );
const finding = (status, text) => ({ status, message: expect.stringMatching(text) });

const MANUAL = readFileSync(`${ROOT}/docs/operations/back-up-and-restore.md`, 'utf8');

/** Runs the restore's lines that start so. With no terminal, psql reads a password from stdin. */
function fromManual(start) {
  const { hostname, port, username } = new URL(deployment.gatehouse.env.DATABASE_URL);
  const lines = MANUAL.split('## Restore a backup')[1].match(new RegExp(`^ +${start}.*`, 'gm'));
  return execFileSync('setsid', ['-w', 'sh', '-ec', lines.join('\n')], {
    cwd: deployment.gatehouse.dataDir,
    env: {
      PATH: `${path.dirname(programPath('pg_restore'))}:${process.env.PATH}`,
      PGHOST: hostname,
      PGPORT: port,
      PGUSER: username,
    },
    input: 'secret\nsecret\n',
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

let busy, quiet, newcomer, key, early, lost, from, to;

test('a backup is taken, work goes on, and the backup is restored on a new server, with no superuser', async () => {
  const { gatehouse, postgres } = deployment;
  [busy, quiet] = [await withApprovals(deployment, { hold: '0s' }), await deployment.signUp()];
  const { tenant, agent } = busy;
  await agent.call('read', { n: 1 });
  await agent.call('write');
  await busy.approve(await busy.asked());
  early = await savePack(deployment, tenant);
  await savePack(deployment, quiet);
  [key] = await fingerprintsOf(tenant);

  await Promise.all([tenant, quiet].map((each) => chained(deployment, each)));
  const dump = `${gatehouse.dataDir}/gatehouse.dump`;
  await sql(
    gatehouse.env.DATABASE_URL,
    `CREATE ROLE gatehouse_backup LOGIN; GRANT SELECT ON migrations TO gatehouse_backup;
     CREATE ROLE anon; GRANT USAGE ON SCHEMA public TO anon`,
  );
  await gatehouse.run('migrate').succeeds();
  const flags = ['--role=gatehouse_backup', '--enable-row-security', '-Fc', '-f', dump];
  // As the owner it must fail, since row security would leave the tables empty.
  await expect(tool('pg_dump', ...flags, gatehouse.env.DATABASE_URL)).rejects.toThrow('set role');
  await tool('pg_dump', ...flags, postgres.url('gatehouse_backup', 'gatehouse'));
  from = (await tenant.events()).length + 1;

  await Promise.all(Array.from({ length: 15 }, () => agent.call('read', { n: 2 })));
  // This tenant loses a checkpoint's row, and no record.
  const [{ seq, hash }] = await query(
    'SELECT seq::int, hash FROM audit_heads WHERE tenant_id = $1',
    quiet,
  );
  await withKeeper(deployment, async (keeper) =>
    checkpointAt(keeper, (await ChainWalk.begin(keeper, quiet.id)).keyring, { seq, hash }),
  );
  lost = await savePack(deployment, tenant);
  newcomer = await deployment.signUp();
  await savePack(deployment, newcomer);
  await gatehouse.stop();
  to = await lastSigned(tenant);

  await postgres.destroy();
  const server = (deployment.postgres = await Postgres.create());
  const url = (gatehouse.env.DATABASE_URL = await server.addManagedDatabase());
  expect(fromManual('pg_restore -s ').split('\n')).toEqual(
    expect.arrayContaining(['anon', 'gatehouse_app', 'gatehouse_backup', 'owner']),
  );
  fromManual('psql ');
  expect(
    await sql(server.url(), 'SELECT rolname FROM pg_authid WHERE rolpassword IS NOT NULL'),
  ).toEqual([{ rolname: 'gatehouse_backup' }]);
  expect(() => fromManual('pg_restore .*-d ')).toThrow('role "anon" does not exist');
  await sql(server.url(), 'CREATE DATABASE half OWNER owner');
  await expect(
    tool('pg_restore', '--exit-on-error', '-d', server.url('owner', 'half'), dump),
  ).rejects.toThrow('anon');
  await sql(url, 'CREATE ROLE anon');
  fromManual('pg_restore .*-d ');
  await gatehouse.run('migrate').succeeds();
});

test('a restore that stopped halfway is refused, and the keys are not blamed', async () => {
  const variables = { DATABASE_URL: deployment.postgres.url('owner', 'half') };
  const INCOMPLETE = /gatehouse_app lacks its rights on .* restore is incomplete/;
  for (const command of ['migrate', 'start', 'proxy']) {
    const run = deployment.gatehouse.run(command, variables);
    expect([await run.ended, run.output]).toEqual([1, expect.stringMatching(INCOMPLETE)]);
  }
  expect(await doctor(/role|key$|keys/, variables)).toMatchObject([
    finding('failed', INCOMPLETE),
    finding('warning', /^Not checked/),
  ]);

  // As if it had stopped at the very last grant.
  const url = deployment.gatehouse.env.DATABASE_URL;
  await sql(url, 'REVOKE SELECT ON webhooks FROM gatehouse_app');
  expect(await doctor(/role/)).toMatchObject([finding('failed', /rights on webhooks, so/)]);
  await sql(url, 'GRANT SELECT ON webhooks TO gatehouse_app');
});

test('doctor finds the rollback before a start, and the wrong storage', async () => {
  expect(await doctor(/checkpoints/)).toMatchObject([
    {
      ...finding('failed', `lacks audit history .*${busy.tenant.slug}`),
      fix: expect.stringMatching(
        /^If you know .*gatehouse recover.* tampering: do not run recover/,
      ),
    },
    finding('warning', newcomer.id),
  ]);
  const { env, dataDir } = deployment.gatehouse;
  expect(
    await doctor(/checkpoints/, { GATEHOUSE_STORAGE_URL: `file://${dataDir}/other` }),
  ).toMatchObject([finding('failed', /other lacks checkpoints that were published/)]);
  expect(await checkCheckpoints(readSettings(env), env.DATABASE_URL, 0)).toMatchObject([
    finding('warning', /out of time, after 0 of/),
  ]);
});

const lossLine = () => `${busy.tenant.slug}: records ${from} to ${to} are lost`;

test('before the recovery, calls go on, the rollback is reported unasked, and no pack is given', async () => {
  const { tenant, credential } = busy;
  await deployment.gatehouse.start();
  const agent = await new RawAgent(`${tenant.proxyUrl}/mock`, credential.apiKey).initialize();
  await agent.call('read', { n: 3 });
  await eventually(async () => (await statusesOf(tenant)).includes('broken'));
  // A checkpoint of the new history, below the first of the lost one, must not shorten the loss.
  await eventually(async () => (await lastSigned(tenant)) >= from);

  expect(await tenant.verify()).toMatchObject({
    status: 'broken',
    firstBadSeq: from,
    reason: expect.stringMatching(/rolled back.* tampering, unless .*gatehouse recover/),
  });
  expect(deployment.gatehouse.output).toMatch(/gatehouse recover.*an audit chain is broken/);
  expect((await doctor(/checkpoints/))[0]).toMatchObject(finding('failed', tenant.slug));
  expect(await tenant.runJob('/reports', { format: 'evidence' })).toMatchObject({
    status: 'failed',
    error: expect.stringContaining(`broken at record ${from}`),
  });
});

test('recover says what was lost, records it once, and voids the open approval', async () => {
  const { tenant } = busy;
  const [elsewhere, dry] = [
    deployment.gatehouse.run('recover', { GATEHOUSE_STORAGE_URL: 'file:///nonexistent' }),
    await recover('--dry-run'),
  ];
  expect([await elsewhere.ended, elsewhere.output]).toEqual([
    1,
    expect.stringContaining('has no checkpoints'),
  ]);
  expect(dry).toContain(lossLine());
  expect(dry).toContain(`${newcomer.id}: this tenant is not in the database`);
  expect(dry).toContain(`${quiet.slug}: no record is lost`);
  expect(dry).toContain('Nothing was changed');
  expect([await gapsOf(tenant), await busy.list('approved')]).toMatchObject([[], [{}]]);

  const stale = await withKeeper(deployment, (keeper) => findLoss(keeper, tenant.id));
  expect(await recover('--reason', 'the disk failed')).toContain(lossLine());
  // As a run does that looked before the other's event was chained.
  await withKeeper(deployment, (keeper) =>
    recordLoss(keeper, tenant.id, stale, 'late', async () => {}),
  );
  const second = await recover('--reason', 'once more');
  for (const { slug } of [tenant, quiet]) expect(second).not.toContain(slug);
  expect(await tenant.events({ type: 'audit.gap' })).toMatchObject([
    { from, to, reason: 'the disk failed', checkpoint: { seq: to, key } },
  ]);
  expect(await busy.list('approved')).toEqual([]);
  expect(await tenant.verify()).toMatchObject({ status: 'gap', firstBadSeq: null });
  expect(await quiet.verify()).toMatchObject({ status: 'intact' });
  expect(await doctor(/checkpoints/)).toMatchObject([finding('ok', /agree for every tenant/)]);
  // Or each later doctor would have to list all that was signed since the restore.
  const survey = await withKeeper(deployment, (keeper) => surveyCheckpoints(keeper, tenant.id));
  expect(survey.recentFrom).toBeGreaterThan(from);
  expect(await numbersAllowed(tenant)).toEqual([1, 3]);
});

test('doctor also finds a lost checkpoint that newer ones have overtaken', async () => {
  const storage = openStorage(readSettings(deployment.gatehouse.env));
  const time = new Date().toISOString();
  const name = nameOf({ tenant: quiet.id, seq: 1, time, hash: sha256('another history') });
  await storage.write(name, ['{}']);
  const said = await doctor(/checkpoints/).finally(() => storage.remove(name));
  expect(said).toMatchObject([finding('failed', `1 tenant \\(${quiet.slug}\\)`)]);
});

test('a new pack shows the gap, also after a pack from before the backup or from the lost time', async () => {
  const pack = await savePack(deployment, busy.tenant);
  await Promise.all(
    [undefined, early, lost].map(async (after) => {
      const options = ['--key', key, ...(after ? ['--after', after] : [])];
      expect(await runVerify(deployment, pack, ...options)).toEqual({
        code: 2,
        output: expect.stringMatching(
          new RegExp(`^gap: [^]*lost: records ${from} to ${to} .*the disk failed`),
        ),
      });
      const trust = { key, after: after && readFileSync(after) };
      expect(secondOpinion(readFileSync(pack), trust).status).toBe('gap');
    }),
  );
  expect(await verifyPack(lost, { key, after: early })).toMatchObject({ status: 'intact' });
});

test('a gap that the earlier pack already shows excuses no later rewriting', async () => {
  const files = Object.fromEntries(unzip(readFileSync(await savePack(deployment, busy.tenant))));
  const manifest = JSON.parse(files['manifest.json']);
  const { fingerprint: signer, pem, signed } = forgersKey();

  /** As one who holds the key would sign it: the chain up to a reused number, with that record altered. */
  async function history(actor) {
    const records = linesOf(files['records.jsonl']).slice(0, from);
    const { 'records.jsonl': chain, 'details.jsonl': details } = relinked({
      ...files,
      'records.jsonl': joined(
        records.with(-1, JSON.stringify({ ...JSON.parse(records.at(-1)), actor })),
      ),
      'details.jsonl': joined(linesOf(files['details.jsonl']).slice(0, from)),
    });
    const last = { seq: from, hash: sha256(linesOf(chain).at(-1)) };
    const [tenant, time] = [manifest.tenant.id, manifest.createdAt];
    const signature = signed('gatehouse-checkpoint/1', tenant, from, last.hash, time);
    const made = {
      ...files,
      'records.jsonl': chain,
      'details.jsonl': details,
      'checkpoints.jsonl': joined([
        JSON.stringify({ version: 1, tenant, ...last, time, key: signer, signature }),
      ]),
      'keys.json': joined([
        JSON.stringify([{ keyId: 'k', fingerprint: signer, publicKey: pem, endorsement: null }]),
      ]),
    };
    const listed = Object.keys(manifest.files).map((name) => [
      name,
      { bytes: made[name].length, sha256: sha256(made[name]) },
    ]);
    const text = JSON.stringify({ ...manifest, last, signer, files: Object.fromEntries(listed) });
    const seal = `${signed('gatehouse-pack/1', sha256(text))}\n`;
    const file = `${deployment.gatehouse.dataDir}/${actor}.zip`;
    writeFileSync(file, await zipOf({ ...made, 'manifest.json': text, 'manifest.sig': seal }));
    return file;
  }

  const [after, rewritten] = [await history('alice'), await history('bob')];
  expect(await verifyPack(after, { after })).toMatchObject({ status: 'gap' });
  expect(await verifyPack(rewritten, { after })).toMatchObject({
    status: 'broken',
    reason: expect.stringContaining('histories differ'),
  });
  const trust = { after: readFileSync(after) };
  expect(secondOpinion(readFileSync(rewritten), trust).status).toBe('broken');
});
