import { validate as isUuid } from 'uuid';
import {
  compareWithStorage,
  predatesRecovery,
  surveyCheckpoints,
  tenantsInStorage,
  type ChainContext,
  type Survey,
} from '#libs/audit';
import { Database, listTenants, Tenant } from '#libs/database';
import { masterKeyIn } from '#libs/keyring';
import type { Settings } from '#libs/platform/config';
import { openStorage } from '#libs/platform/storage';
import { counted } from '../terminal/text.js';
import { failed, notChecked, ok, warning, type Finding } from './finding.js';
import { placeOf } from './storage.js';

type Context = Omit<ChainContext, 'stopping'>;

interface Compared extends Survey {
  readonly slug: string;
  recent: Awaited<ReturnType<typeof compareWithStorage>>;
  whole?: Compared['recent'];
}

const CHECK = 'checkpoints';
const NAMED = 5;
/** Old checkpoints can be millions, and each verification compares them all. */
const HISTORY_MS = 5000;

const AFTER_ROLLBACK =
  'If you know that a backup was restored, check that "gatehouse recover --dry-run" shows only the time since that backup, and then run "gatehouse recover". Otherwise treat it as tampering: do not run recover, which would record the loss as explained. Keep the database and the storage as they are, and investigate.';
const WRONG_STORAGE =
  'Set GATEHOUSE_STORAGE_URL to the place that this database was used with, or copy its files here. If this is that place, checkpoints were deleted, which can hide tampering: investigate.';

const tenantsNamed = (names: readonly string[]): string =>
  `${counted(names.length, 'tenant')} (${names.slice(0, NAMED).join(', ')}${names.length > NAMED ? ', …' : ''})`;

/** Compares both ways: the database may have been rolled back, or the storage may be another. */
export async function checkCheckpoints(
  settings: Settings,
  url: string,
  deadline: number,
): Promise<Finding[]> {
  const masterKey = settings.masterKey ?? (await masterKeyIn(settings.dataDir));
  if (!masterKey) return [notChecked(CHECK, 'there is no master key')];
  const database = await Database.connect(url);
  try {
    const context = { database, masterKey, storage: openStorage(settings) };
    const tenants = await listTenants(database);
    const compared: Compared[] = [];
    // Every tenant's newest first, so that one long history cannot use up the time.
    for (const { id, slug } of tenants) {
      if (Date.now() > deadline) break;
      const survey = await surveyCheckpoints(context, id);
      const recent = await compareWithStorage(context, survey, survey.recentFrom, deadline);
      compared.push({ ...survey, slug, recent });
    }
    const strangers = await unknownTenants(context, compared, deadline);
    const until = Math.min(deadline, Date.now() + HISTORY_MS);
    for (const tenant of compared)
      if (tenant.recent === 'agrees' && Date.now() <= until)
        tenant.whole = await compareWithStorage(context, tenant, 0, until);
    return findingsOf(placeOf(settings), tenants.length, compared, strangers);
  } finally {
    await database.close();
  }
}

/** Those that only the storage has, unless a recovery has named them. Nothing if time ran out. */
async function unknownTenants(
  context: Context,
  known: readonly Survey[],
  deadline: number,
): Promise<string[] | undefined> {
  const ids = new Set(known.map(({ tenantId }) => tenantId));
  const gaps = known.flatMap((survey) => survey.gaps);
  const unknown: string[] = [];
  for await (const id of tenantsInStorage(context.storage)) {
    if (Date.now() > deadline) return undefined;
    if (ids.has(id) || !isUuid(id) || (await predatesRecovery(context, id, gaps))) continue;
    // It may have signed up just now.
    if (!(await context.database.forTenant(id, ({ manager }) => manager.existsBy(Tenant, { id }))))
      unknown.push(id);
  }
  return unknown;
}

function findingsOf(
  place: string,
  total: number,
  compared: readonly Compared[],
  strangers: readonly string[] | undefined,
): Finding[] {
  const slugs = (test: (tenant: Compared) => unknown): string[] =>
    compared.filter(test).map(({ slug }) => slug);
  const behind = slugs(({ recent, whole }) => recent === 'behind' || whole === 'behind');
  const missing = slugs(({ inStorage }) => inStorage && inStorage !== 'both');
  const finished = slugs(({ recent }) => recent !== 'unfinished').length;
  const findings: Finding[] = [];

  if (behind.length > 0) {
    const message = `The database lacks audit history that ${place} has checkpoints of, for ${tenantsNamed(behind)}. It was restored from a backup, or tampered with.`;
    findings.push(failed(CHECK, message, AFTER_ROLLBACK));
  }
  if (missing.length > 0) {
    const hasAny = compared.some(({ inStorage }) => inStorage && inStorage !== 'neither');
    const message = `${place} lacks checkpoints that were published for ${tenantsNamed(missing)}.`;
    findings.push((hasAny ? warning : failed)(CHECK, message, WRONG_STORAGE));
  }
  if (strangers?.length) {
    const message = `${place} has checkpoints of ${tenantsNamed(strangers)} that the database does not have.`;
    const fix =
      'Check that DATABASE_URL and GATEHOUSE_STORAGE_URL belong to one installation. A restore loses the tenants that signed up after its backup. If there was none, treat it as tampering, and keep the files.';
    findings.push(warning(CHECK, message, fix));
  }
  if (finished < total || !strangers) {
    const message = `The comparison ran out of time, after ${finished} of ${total} tenants.`;
    findings.push(warning(CHECK, message, 'Raise --timeout.'));
  }
  if (findings.length > 0) return findings;
  const whole = slugs((tenant) => tenant.whole === 'agrees').length;
  const older = whole < total ? ` For ${total - whole}, only the newest were compared.` : '';
  return [ok(CHECK, `The database and the storage agree for every tenant (${total}).${older}`)];
}
