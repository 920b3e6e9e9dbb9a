import { LIMITS } from '#libs/platform/config';
import { MemoryReservation, Overloaded, FairCapacity } from '#libs/platform/inbound';
import { describeSize } from '#libs/base/units';

/** Requests and streams each get this much of the connections. The rest are for newcomers. */
const PART = 0.45;

/** Slots of one kind. A caller may have a quarter, which is half of what its tenant may. */
class SlotPool {
  readonly perCaller: number;
  private readonly tenants: FairCapacity;
  private readonly callers = new Map<string, number>();

  constructor(
    capacity: number,
    private readonly what: string,
  ) {
    this.tenants = new FairCapacity(capacity, `the proxy's limit of ${capacity} ${what}`);
    this.perCaller = Math.ceil(capacity / 4);
  }

  take(tenantId: string, caller: string, spare = 0): Overloaded | undefined {
    const held = this.callers.get(caller) ?? 0;
    const refusal =
      held >= this.perCaller + spare
        ? new Overloaded(`this caller is at its limit of ${this.perCaller} ${this.what}`, 429)
        : this.tenants.take(tenantId, 1, 2 * spare);
    if (!refusal) this.callers.set(caller, held + 1);
    return refusal;
  }

  give(tenantId: string, caller: string): void {
    const left = (this.callers.get(caller) ?? 0) - 1;
    if (left > 0) this.callers.set(caller, left);
    else this.callers.delete(caller);
    this.tenants.give(tenantId, 1);
  }
}

/** What one proxy has room for at once. */
export class ConcurrencyLimiter {
  readonly requests: SlotPool;
  readonly streams: SlotPool;
  readonly bodies: FairCapacity;
  readonly unsent = new FairCapacity(LIMITS.answerBytesAtOnce, 'the room for unsent answers');

  constructor(connections: number, maxRequestBytes: number) {
    const bytes = Math.max(LIMITS.bodyBytesAtOnce, 4 * maxRequestBytes);
    this.bodies = new FairCapacity(
      bytes,
      `the proxy's limit of ${describeSize(bytes)} of large requests at once`,
    );
    const capacity = Math.ceil(connections * PART);
    this.requests = new SlotPool(capacity, 'requests under way');
    this.streams = new SlotPool(capacity, 'open streams');
  }

  take(tenantId: string, callerId: string): Slot | Overloaded {
    // Two tenants' issuers may name a caller alike.
    const caller = tenantId + callerId;
    const { requests } = this;
    const full = requests.take(tenantId, caller);
    const refusal = full && requests.take(tenantId, caller, Math.ceil(requests.perCaller / 8));
    return refusal ?? new Slot(this, tenantId, caller, full);
  }
}

/** One request's share of the proxy, until its answer is sent. */
export class Slot {
  private pool: SlotPool | undefined;
  private readonly body: MemoryReservation;
  private answer: MemoryReservation | undefined;

  constructor(
    private readonly concurrency: ConcurrencyLimiter,
    private readonly tenantId: string,
    private readonly caller: string,
    /** The limit that it is past. Such a slot is only for what lets other requests end. */
    readonly pastLimit: Overloaded | undefined,
  ) {
    this.body = new MemoryReservation(concurrency.bodies, tenantId);
    this.pool = concurrency.requests;
  }

  growTo(bytes: number): Overloaded | undefined {
    return this.pool && this.body.growTo(bytes);
  }

  /** Whether so much of its answer may wait for the client. */
  keepsUnsent(bytes: number): boolean {
    if (!this.pool || bytes === 0) return true;
    return !(this.answer ??= new MemoryReservation(this.concurrency.unsent, this.tenantId)).growTo(
      bytes,
    );
  }

  becomeStream(): Overloaded | undefined {
    const { streams } = this.concurrency;
    if (!this.pool || this.pool === streams) return undefined;
    const refusal = streams.take(this.tenantId, this.caller);
    if (refusal) return refusal;
    this.pool.give(this.tenantId, this.caller);
    this.pool = streams;
    return undefined;
  }

  leave(): void {
    if (!this.pool) return;
    this.pool.give(this.tenantId, this.caller);
    this.body.release();
    this.answer?.release();
    this.pool = undefined;
  }
}
