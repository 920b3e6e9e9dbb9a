import { recordEvent } from '#libs/audit';
import { lockTenant, Server, type Database } from '#libs/database';
import type { Keyring } from '#libs/keyring';
import { expiringIn, isOverdue } from './certificates.js';
import { openTarget, tlsIn } from './target.js';

/** Records each of a server's certificates that is about to expire, once. */
export async function announceExpiry(
  database: Database,
  keyring: Keyring,
  seen: Server,
): Promise<void> {
  const { tenantId, id } = seen;
  const due = expiringIn(tlsIn(openTarget(keyring, seen))?.facts).filter((one) => isOverdue(one));
  const newsFor = ({ health }: Server): typeof due =>
    due.filter(({ fingerprint }) => !health.announcedCertificates?.includes(fingerprint));
  if (newsFor(seen).length === 0) return;

  await database.forTenant(tenantId, async (tx) => {
    await lockTenant(tx);
    const server = await tx.manager.findOneBy(Server, { tenantId, id });
    if (!server?.sealedTarget.equals(seen.sealedTarget)) return;
    for (const certificate of newsFor(server))
      await recordEvent(tx, keyring, {
        type: 'server.certificate_expiring',
        actor: null,
        outcome: 'noticed',
        detail: { server: server.name, certificate },
      });
    await tx.manager.query(
      'UPDATE servers SET health = health || $3 WHERE tenant_id = $1 AND id = $2',
      [tenantId, id, { announcedCertificates: due.map(({ fingerprint }) => fingerprint) }],
    );
  });
}
