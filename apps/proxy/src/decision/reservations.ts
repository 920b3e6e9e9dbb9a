import { accountRefusal, peekShortWindows, reserveShortWindows } from '#libs/check-state';
import type { Reservation } from '#libs/platform/state';
import type { Decision, FullWindow, RateWindow, State, StateQuery } from '#libs/policy/engine';
import { authOf } from '#libs/upstreams/servers';
import type { Call, Continuation } from '../request.js';
import { holderOf } from '../upstream/account.js';
import { reserveContinuation } from './continuations.js';

/**
 * The state that is not in PostgreSQL, and so cannot share the commit. What a call would use of it
 * is reserved, and given back unless the call runs.
 */
export class Reservations implements Reservation {
  continuation: Continuation | undefined;
  private readonly fullWindows: FullWindow[] = [];
  private accountRefusal: State['accountRefusal'];
  private readonly taken = new Map<Reservation, readonly RateWindow[] | 'token'>();

  constructor(private readonly call: Call) {}

  /** With `onlyLook`, it takes no place in a window, and so cannot crowd out a call that runs. */
  async load(queries: readonly StateQuery[], onlyLook: boolean): Promise<void> {
    for (const query of queries) {
      if (query.kind === 'windows') await this.loadWindows(query.windows, onlyLook);
      else if (query.kind === 'account') await this.loadAccount();
      else if (query.kind === 'continuation') await this.loadContinuation();
    }
  }

  addTo(stored: State = {}): State {
    const { marks, approval, openApprovals, fullWindows = [] } = stored;
    return {
      marks,
      approval,
      openApprovals,
      awaited: this.call.waited?.approval,
      fullWindows: [...this.fullWindows, ...fullWindows],
      accountRefusal: this.accountRefusal,
      continuation: this.continuation,
    };
  }

  /** A call that runs keeps its token, and the places that its effects count. */
  async giveBackUnused(decision: Decision | undefined): Promise<void> {
    const effects = decision?.verdict.decision === 'allow' ? decision.effects : undefined;
    for (const [reservation, of] of this.taken) {
      const isCounted = effects?.some((effect) => effect.kind === 'count' && effect.windows === of);
      if (isCounted || (effects && of === 'token')) continue;
      this.taken.delete(reservation);
      await reservation.giveBack();
    }
  }

  giveBack(): Promise<void> {
    return this.giveBackUnused(undefined);
  }

  private async loadWindows(windows: readonly RateWindow[], onlyLook: boolean): Promise<void> {
    const { services, tenant } = this.call;
    const found = await (onlyLook
      ? peekShortWindows(services.state, tenant.id, windows)
      : reserveShortWindows(services.state, tenant.id, windows));
    if (!found) return;
    if ('window' in found) this.fullWindows.push(found);
    else this.taken.set(found, windows);
  }

  private async loadAccount(): Promise<void> {
    const { services, tenant, caller, host, session } = this.call;
    const auth = host && authOf(host.target);
    if (!auth) throw new Error('the server has no accounts');
    try {
      const token = await services.accounts.tokenFor(
        tenant,
        { ...host, auth },
        holderOf(this.call),
      );
      session.upstreams.keepOnlyFor(host.name, token.accountId);
    } catch (error) {
      const use = { config: services.config, tenant, callerId: caller.id, server: host.name };
      this.accountRefusal = accountRefusal(use, error);
      if (!this.accountRefusal) throw error;
    }
  }

  private async loadContinuation(): Promise<void> {
    const reserved = await reserveContinuation(this.call);
    this.continuation = reserved?.continuation;
    if (reserved) this.taken.set(reserved, 'token');
  }
}
