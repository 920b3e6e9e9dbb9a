import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { MasterKey, Settings } from '#libs/platform/config';
import { installationAt } from '#libs/database';
import { checkOf, masterKeyIn, requireMasterKey } from '#libs/keyring';
import { describeError } from '#libs/platform/log';
import type { DatabaseReport } from './database.js';
import { failed, notChecked, ok, warning, type Finding } from './finding.js';
import { checkTenantKeys } from './tenant-keys.js';

const CHECK = 'master key';
const RESTORE =
  'Set GATEHOUSE_MASTER_KEY to the key that this database was used with, or restore master.key in the data directory.';
const ROTATE = 'Run "gatehouse rotate-master-key".';

export async function checkKeys(
  settings: Settings,
  database: DatabaseReport,
  deadline: number,
): Promise<Finding[]> {
  let key: MasterKey | undefined;
  try {
    key = settings.masterKey ?? (await masterKeyIn(settings.dataDir));
  } catch (error) {
    return [failed(CHECK, describeError(error), RESTORE)];
  }
  const modes = settings.masterKey ? [] : await checkModes(settings.dataDir);
  return [...(await compare(key, settings, database, deadline)), ...modes];
}

async function compare(
  key: MasterKey | undefined,
  { masterKey, dataDir, redisUrl }: Settings,
  { url, absence, upToDate }: DatabaseReport,
  deadline: number,
): Promise<Finding[]> {
  const source = masterKey ? 'GATEHOUSE_MASTER_KEY' : path.join(dataDir, 'master.key');
  if (absence === 'held')
    return [
      key
        ? warning(
            CHECK,
            `${source} holds a key. It cannot be compared with a database that is held.`,
            'Gatehouse checked its key when it started. To check this one, stop it and run this again.',
          )
        : failed(CHECK, 'There is none, so the next start will fail.', RESTORE),
    ];
  if (!url && !absence) return [notChecked(CHECK, 'the database cannot be read')];

  const installation = url ? await installationAt(url) : undefined;
  if (!url || !installation) {
    if (key) return [ok(CHECK, `${source} holds a key, which the new database will take.`)];
    return [
      redisUrl
        ? warning(
            CHECK,
            'There is none, and only "gatehouse start" makes one.',
            'Set GATEHOUSE_MASTER_KEY: "openssl rand -base64 32" makes one.',
          )
        : ok(CHECK, '"gatehouse start" will generate one.'),
    ];
  }

  if (!key) return [failed(CHECK, 'There is none, and the database needs its own.', RESTORE)];
  const rotating = installation.previousKeyCheck !== null;
  try {
    requireMasterKey(installation, key);
  } catch (error) {
    return [
      rotating
        ? failed(CHECK, describeError(error), `Give both keys. ${ROTATE}`)
        : failed(CHECK, `${source} is not the key of this database.`, RESTORE),
    ];
  }
  let match = ok(CHECK, `${source} matches the database.`);
  if (rotating) match = warning(CHECK, 'A rotation is unfinished.', ROTATE);
  else if (!installation.masterKeyCheck.equals(checkOf(key.current)))
    match = warning(CHECK, 'The database still uses the previous key.', ROTATE);
  return [
    match,
    upToDate
      ? await checkTenantKeys(url, key, deadline)
      : notChecked('tenant keys', 'the schema is not that of this release'),
  ];
}

async function checkModes(dataDir: string): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const name of ['master.key', 'master.key.previous']) {
    const file = path.join(dataDir, name);
    const stats = await stat(file).catch(() => undefined);
    if (!stats) continue;
    const mode = (stats.mode & 0o777).toString(8);
    findings.push(
      stats.mode & 0o077
        ? failed(
            'key file',
            `${file} is open to other users (mode ${mode}).`,
            `Run: chmod 600 ${file}`,
          )
        : ok('key file', `${name} is closed to other users.`),
    );
  }
  return findings;
}
