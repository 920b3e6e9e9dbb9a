import { recordEvent } from '#libs/audit';
import { FlowMark, type Database, type TenantTransaction } from '#libs/database';
import type { Finding } from '#libs/detectors';
import type { Keyring } from '#libs/keyring';
import { UNTRUSTED, type DatedMark, type Mark } from '#libs/policy';

/** A server that repeats itself earns an event this often at most. */
const BETWEEN_EVENTS_MS = 60_000;

/** A call that continues another does not come after that one. */
export async function readMarks(
  { manager, tenantId }: TenantTransaction,
  callerId: string,
  continues: string | undefined,
): Promise<DatedMark[]> {
  return (await manager.findBy(FlowMark, { tenantId, callerId })).flatMap((mark) => {
    if (mark.callId !== continues) return [mark];
    return mark.previousAt ? [{ ...mark, markedAt: mark.previousAt }] : [];
  });
}

export async function saveMarks(
  { manager, tenantId }: TenantTransaction,
  callerId: string,
  marks: readonly Mark[],
  callId: string | null,
  continues: string | null = null,
): Promise<void> {
  if (marks.length === 0) return;
  await manager.query(
    `INSERT INTO flow_marks AS mark (tenant_id, caller_id, call_id, marked_at, kind, name)
     SELECT $1, $2, $3, $4, * FROM unnest($5::text[], $6::text[])
     ON CONFLICT (tenant_id, caller_id, kind, name) DO UPDATE SET call_id = $3, marked_at = $4,
       previous_at = CASE WHEN mark.call_id IN ($3, $7) THEN mark.previous_at ELSE mark.marked_at END`,
    [
      tenantId,
      callerId,
      callId,
      new Date(),
      marks.map(({ kind }) => kind),
      marks.map(({ name }) => name),
      continues,
    ],
  );
}

export function markUntrusted(
  database: Database,
  keyring: Keyring,
  callerId: string,
  cause: { server: string; findings: readonly Finding[] },
): Promise<void> {
  const { tenantId } = keyring;
  const mark = { kind: 'label', name: UNTRUSTED } as const;
  return database.forTenant(tenantId, async (tx) => {
    const before = await tx.manager.findOneBy(FlowMark, { tenantId, callerId, ...mark });
    await saveMarks(tx, callerId, [mark], null);
    if (before && Date.now() - before.markedAt.getTime() < BETWEEN_EVENTS_MS) return;
    await recordEvent(tx, keyring, {
      type: 'flow.marked',
      actor: callerId,
      outcome: UNTRUSTED,
      detail: cause,
    });
  });
}
