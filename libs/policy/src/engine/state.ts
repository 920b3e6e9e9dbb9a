import type { Rate } from '#libs/base/units';
import type { ApprovalTerms, DatedMark, Demand, Mark } from '#libs/policy';
import type { Refusal } from './model.js';

/** A sliding count of calls. Its key need be unique only within the tenant. */
export interface RateWindow {
  readonly key: string;
  readonly rate: Rate;
}

export interface FullWindow<Window extends RateWindow = RateWindow> {
  readonly window: Window;
  readonly retryAfterMs: number;
}

/** What a check asks to see. `libs/check-state` finds the answers. */
export type StateQuery =
  | { readonly kind: 'windows'; readonly windows: readonly RateWindow[] }
  | { readonly kind: 'marks' | 'approval' | 'account' | 'continuation' };

export interface ApprovalState {
  readonly id: string;
  readonly status: 'pending' | 'approved' | 'denied' | 'expired';
  readonly terms: readonly ApprovalTerms[];
  readonly expiresAt: Date;
  readonly hasVotes: boolean;
  /** What the person who denied it said. */
  readonly deniedBecause?: string;
}

/** The answers. What is absent was not asked for, or is not known, as in a policy's tests. */
export interface State {
  /** Those of the windows that have no room for another call. */
  readonly fullWindows?: readonly FullWindow[];
  readonly marks?: readonly DatedMark[];
  /** The latest approval of the identical call. */
  readonly approval?: ApprovalState;
  /** How many of the caller's approvals are pending or approved. */
  readonly openApprovals?: number;
  /** The approval that this very request has waited for. */
  readonly awaited?: Pick<ApprovalState, 'id' | 'expiresAt'>;
  /** Why the caller's account at the server cannot be used. */
  readonly accountRefusal?: Refusal;
  /** Present if the call's `requestState` is good, with the approval that the call had. */
  readonly continuation?: {
    readonly approved?: { readonly terms: readonly ApprovalTerms[]; readonly until: number };
  };
}

/** A change of state. It is made with the call's record, or not at all. */
export type Effect =
  | { readonly kind: 'count'; readonly windows: readonly RateWindow[] }
  | { readonly kind: 'mark'; readonly marks: readonly Mark[] }
  | {
      readonly kind: 'askApproval';
      readonly demands: readonly Demand[];
      readonly at: Date;
      readonly expiresAt: Date;
    }
  | { readonly kind: 'spendApproval'; readonly id: string }
  | { readonly kind: 'voidApproval'; readonly id: string; readonly cause: string };

/** Of a check's own windows, the full one that has room last. */
export function fullWindowOf<Window extends RateWindow>(
  windows: readonly Window[],
  { fullWindows = [] }: State,
): FullWindow<Window> | undefined {
  return fullWindows
    .filter((full): full is FullWindow<Window> => windows.includes(full.window as Window))
    .sort((a, b) => b.retryAfterMs - a.retryAfterMs)[0];
}

export const wholeSeconds = (ms: number): number => Math.max(1, Math.ceil(ms / 1000));
