import { LIMITS } from '#libs/platform/config';

/** Something was refused for want of room. The message completes "Gatehouse refused this request: ". */
export class Overloaded extends Error {
  constructor(
    message: string,
    /** 429 if the sender has had its share, and 503 if the proxy is full. */
    readonly status: 429 | 503,
  ) {
    super(message);
  }
}

/**
 * A capacity that tenants share. Each may take more while it holds less than is free: one alone
 * gets half, and whatever the others do, some is left for a newcomer.
 */
export class FairCapacity {
  private readonly held = new Map<string, number>();
  private total = 0;

  constructor(
    readonly capacity: number,
    /** What it holds, in words that name the limit. */
    private readonly what: string,
  ) {}

  heldBy(tenantId: string): number {
    return this.held.get(tenantId) ?? 0;
  }

  /** The last piece may pass the share, so that no size of piece is shut out. */
  take(tenantId: string, amount: number, spare = 0): Overloaded | undefined {
    const held = this.heldBy(tenantId);
    if (held >= this.capacity + spare - this.total) {
      return held > 0
        ? new Overloaded(`this tenant has its share of ${this.what}`, 429)
        : new Overloaded(`there is no room within ${this.what}`, 503);
    }
    this.held.set(tenantId, held + amount);
    this.total += amount;
    return undefined;
  }

  give(tenantId: string, amount: number): void {
    const left = this.heldBy(tenantId) - amount;
    if (left > 0) this.held.set(tenantId, left);
    else this.held.delete(tenantId);
    this.total -= amount;
  }
}

/** What one message holds of a capacity in bytes. Small ones are bounded by their number, and never wait on large ones. */
export class MemoryReservation {
  private bytes = 0;

  constructor(
    private readonly capacity: FairCapacity,
    private readonly tenantId: string,
  ) {}

  growTo(bytes: number): Overloaded | undefined {
    if (bytes <= LIMITS.smallBodyBytes || bytes <= this.bytes) return undefined;
    const refusal = this.capacity.take(this.tenantId, bytes - this.bytes);
    if (!refusal) this.bytes = bytes;
    return refusal;
  }

  release(): void {
    if (this.bytes > 0) this.capacity.give(this.tenantId, this.bytes);
    this.bytes = 0;
  }
}
