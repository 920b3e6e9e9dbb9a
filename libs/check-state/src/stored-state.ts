import {
  askForApproval,
  findApproval,
  spendApproval,
  voidApproval,
  type Asker,
} from '#libs/approvals';
import type { Approval, TenantTransaction } from '#libs/database';
import type { KeyedTransaction } from '#libs/keyring';
import type { Decision, Effect, RateWindow, State, StateQuery } from '#libs/policy/engine';
import { readMarks, saveMarks } from './flow-marks.js';
import type { Locks } from './locked-transactions.js';
import { isLong, lockOf, LongWindows } from './long-windows.js';

/** Whose state it is. */
interface Owner extends Pick<Asker, 'callerId' | 'binding'> {
  /** The id of the call that this one continues. */
  readonly continues?: string;
}

export interface StoredState {
  readonly state: State;
  /** The open approval of the identical call. */
  readonly approval: Approval | undefined;
  readonly windows: LongWindows;
}

/** Whether it concerns PostgreSQL, and so needs a transaction. */
export const isStored = (wanted: StateQuery | Effect): boolean =>
  'windows' in wanted
    ? wanted.windows.some(isLong)
    : wanted.kind !== 'account' && wanted.kind !== 'continuation';

const longWindowsIn = (queries: readonly StateQuery[]): RateWindow[] =>
  queries.flatMap((query) => ('windows' in query ? query.windows.filter(isLong) : []));

/**
 * With these held, no other proxy can change what `readStoredState` finds. A revocation must not
 * overtake a call that asks for approval, or it would miss that approval.
 */
export const locksFor = (
  tenantId: string,
  callerId: string,
  queries: readonly StateQuery[],
): Locks => ({
  names: [
    `flow/${tenantId}/${callerId}`,
    ...longWindowsIn(queries).map((window) => lockOf(tenantId, window)),
  ],
  keepsVersion: queries.some(({ kind }) => kind === 'approval'),
});

/** It always looks for an approval, since one may be left from a rule that no longer asks. */
export async function readStoredState(
  tx: TenantTransaction,
  owner: Owner,
  queries: readonly StateQuery[],
  { lock }: { readonly lock: boolean },
): Promise<StoredState> {
  const wants = (wanted: StateQuery['kind']): boolean =>
    queries.some(({ kind }) => kind === wanted);
  const marks = wants('marks') ? await readMarks(tx, owner.callerId, owner.continues) : undefined;
  const { open, ...approvals } = await findApproval(tx, owner, { lock, mayAsk: wants('approval') });
  const windows = await LongWindows.read(tx, longWindowsIn(queries), lock);
  return { state: { marks, ...approvals, fullWindows: windows.full }, approval: open, windows };
}

/** Returns the approval that the call has opened or joined. The call's record belongs in the same transaction. */
export async function applyEffects(
  tx: KeyedTransaction,
  call: Owner & Asker,
  stored: StoredState,
  { effects, threat }: Decision,
): Promise<Approval | undefined> {
  let { approval } = stored;
  for (const effect of effects) {
    switch (effect.kind) {
      case 'count':
        await stored.windows.count(effect.windows.filter(isLong));
        break;
      case 'mark':
        await saveMarks(tx, call.callerId, effect.marks, call.callId, call.continues);
        break;
      case 'askApproval':
        approval = await askForApproval(tx, call, { ...effect, threat });
        break;
      case 'spendApproval':
        await spendApproval(tx, effect.id, call.callId);
        break;
      case 'voidApproval':
        await voidApproval(tx, effect.id, effect.cause);
    }
  }
  return approval;
}
