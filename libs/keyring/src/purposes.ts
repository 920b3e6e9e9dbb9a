import type { KeyPurpose } from '#libs/database';

const [MINUTE, HOUR] = [60_000, 3_600_000];

interface PurposeRules {
  /** How long a replaced key is `retiring`, and so still accepted. */
  readonly overlapMs: number;
  /** Once retired it still verifies what it signed. Any other key is erased. */
  readonly keptForever?: true;
  /** Nothing stored is lost with it, so after a leak its overlap can be skipped. */
  readonly mayRetireAtOnce?: true;
  /** Stored values are encrypted with it, and must move to its successor first. */
  readonly sealsColumns?: true;
}

/** Every tenant has one active key of each. docs/reference/keys.md lists them for users. */
export const PURPOSES: Readonly<Record<KeyPurpose, PurposeRules>> = {
  audit: { overlapMs: 0, keptForever: true },
  checkpoint: { overlapMs: 0, keptForever: true },
  // A token lasts 15 minutes, and one may be in the making.
  token: { overlapMs: 16 * MINUTE, mayRetireAtOnce: true },
  // Continuations and cookies are sealed with it but not stored, and last up to an hour.
  data: { overlapMs: HOUR + 5 * MINUTE, sealsColumns: true },
};

export const KEY_PURPOSES = Object.keys(PURPOSES) as KeyPurpose[];
