import { recordEvent } from '#libs/audit';
import type { SiemDestination, TenantTransaction } from '#libs/database';
import { Keyring } from '#libs/keyring';
import type { MasterKey } from '#libs/platform/config';
import type { Fault } from './protocols/protocol.js';

/** Records what the overview and webhooks tell admins of. */
export async function announceFailing(
  tx: TenantTransaction,
  masterKey: MasterKey,
  { id, origin }: SiemDestination,
  cause: 'failures' | 'rejected',
  { message: reason }: Fault,
): Promise<void> {
  await recordEvent(tx, await Keyring.load(tx, masterKey), {
    type: 'siem.failing',
    actor: null,
    outcome: 'failure',
    detail: { siem: { id, origin }, cause, reason },
  });
}
