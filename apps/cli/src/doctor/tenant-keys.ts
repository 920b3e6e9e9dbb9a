import type { MasterKey } from '#libs/platform/config';
import { Database, DatabaseUnavailable, listTenants } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { describeError } from '#libs/platform/log';
import { failed, ok, warning, type Finding } from './finding.js';

const CHECK = 'tenant keys';
const NAMED = 5;

/** With more tenants than there is time for, it says how far it got. */
export async function checkTenantKeys(
  url: string,
  masterKey: MasterKey,
  deadline: number,
): Promise<Finding> {
  const database = await Database.connect(url);
  try {
    const tenants = await listTenants(database);
    const faults: string[] = [];
    let seen = 0;
    for (const { id, slug } of tenants) {
      if (Date.now() > deadline) break;
      seen++;
      await database
        .forTenant(id, async (tx) => (await Keyring.load(tx, masterKey)).active('data'))
        .catch((error: unknown) => {
          if (error instanceof DatabaseUnavailable) throw error;
          faults.push(`${slug}: ${describeError(error)}`);
        });
    }
    if (faults.length > 0)
      return failed(
        CHECK,
        `They do not unwrap for ${faults.length} of ${seen} tenants. ${faults.slice(0, NAMED).join('; ')}.`,
        'Set GATEHOUSE_PREVIOUS_MASTER_KEY if an older key wrapped them. Otherwise restore tenant_keys from a backup.',
      );
    return seen < tenants.length
      ? warning(
          CHECK,
          `Only ${seen} of ${tenants.length} tenants were checked in time.`,
          'Raise --timeout.',
        )
      : ok(CHECK, `They unwrap for every tenant (${seen}).`);
  } finally {
    await database.close();
  }
}
