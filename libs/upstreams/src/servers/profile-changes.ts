import { recordEvent } from '#libs/audit';
import { Server, type TenantTransaction } from '#libs/database';
import { sortedJson } from '#libs/base/json';
import type { Keyring } from '#libs/keyring';
import { keepsText, RESTLESS } from './differences.js';
import { reviewProfile } from './review.js';
import { storedProfile, type StoredProfile } from './probe.js';

const isSame = (one: object, other: object): boolean =>
  sortedJson(JSON.stringify(one)) === sortedJson(JSON.stringify(other));

const inForce = (profile: StoredProfile): StoredProfile => ({
  ...profile,
  waiting: undefined,
  textChanges: undefined,
});

/** Takes what a server now says of itself, but for changed instructions, which wait. Says whether the proxies must know. */
export async function noteProfile(
  tx: TenantTransaction,
  keyring: Keyring,
  server: Server,
  offered: StoredProfile,
): Promise<boolean> {
  const before = storedProfile(server);
  const reviewed = reviewProfile(offered, before);
  const changed =
    reviewed.waiting?.digest === before.waiting?.digest ? undefined : reviewed.waiting;
  const { textChanges = 0 } = before;
  const after = { ...reviewed, textChanges: changed ? textChanges + 1 : before.textChanges };
  if (isSame(after, before)) return false;

  await tx.manager.update(
    Server,
    { tenantId: tx.tenantId, id: server.id },
    { profile: JSON.stringify(after) },
  );
  if (changed) {
    const { digest, findings } = changed;
    const isKnown = before.waiting && (findings.length === 0 || before.waiting.findings.length > 0);
    const isNoise = isKnown && (keepsText(server.settings) || textChanges >= RESTLESS);
    if (!isNoise)
      await recordEvent(tx, keyring, {
        type: 'tool.changed',
        actor: null,
        outcome: 'noticed',
        detail: { server: server.name, instructions: { digest, findings } },
      });
  }
  return !isSame(inForce(after), inForce(before));
}
