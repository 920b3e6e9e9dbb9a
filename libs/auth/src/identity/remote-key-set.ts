import type { KeyObject } from 'node:crypto';
import { selectKey, type VerificationKey } from './key-set.js';
import { TOKEN_LIMITS } from './limits.js';

const { keySetFreshMs, keySetUsableMs, refetchEveryMs } = TOKEN_LIMITS;

/** A provider's published keys. Anyone can send an unknown `kid`, so refetching is rationed. */
export class RemoteKeySet {
  private keys: readonly VerificationKey[] = [];
  private fetchedAt = -Infinity;
  private quietUntil = -Infinity;
  private failure: Error | undefined;
  private fetching: Promise<void> | undefined;

  constructor(
    private readonly fetch: () => Promise<VerificationKey[]>,
    private readonly clock: () => number = () => performance.now(),
  ) {}

  /** Throws the provider's failure when there are no keys young enough to use. */
  async find(algorithm: string, kid: string | undefined): Promise<KeyObject | undefined> {
    const age = this.clock() - this.fetchedAt;
    const known = age < keySetUsableMs ? selectKey(this.keys, algorithm, kid) : undefined;
    if (known && age < keySetFreshMs) return known;

    const refreshed = this.refresh(age < keySetFreshMs);
    // A provider that is known to be down holds up no token that the old keys verify.
    if (known && this.failure) return known;
    await refreshed;
    if (this.failure && this.clock() - this.fetchedAt >= keySetUsableMs) throw this.failure;
    return selectKey(this.keys, algorithm, kid);
  }

  /** A routine fetch that succeeds starts no pause: a new key may be published right after it. */
  private refresh(early: boolean): Promise<void> | undefined {
    if (this.fetching || this.clock() < this.quietUntil) return this.fetching;
    this.fetching = this.fetch()
      .then(
        (keys) => {
          [this.keys, this.fetchedAt, this.failure] = [keys, this.clock(), undefined];
        },
        (error: Error) => {
          this.failure = error;
        },
      )
      .finally(() => {
        if (early || this.failure) this.quietUntil = this.clock() + refetchEveryMs;
        this.fetching = undefined;
      });
    return this.fetching;
  }
}
