import type { JsonObject } from '#libs/base/json';
import type { RefusalCode, RejectionCode } from '#libs/contracts/codes';
import type { PolicyTool } from '#libs/policy';

export interface PinnedTool extends PolicyTool {
  readonly combinedName: string;
  /** The server's own JSON text. */
  readonly definition: string;
  readonly digest: string;
  /** The digest of a definition that waits for an admin. A new tool has no other. */
  readonly waiting: string | undefined;
  readonly inputSchema: JsonObject;
}

/** What the checks need to know of a server. */
export interface Host {
  readonly enabled: boolean;
  readonly settings: {
    readonly validation?: 'enforce' | 'warn';
    readonly roots?: boolean;
    readonly sampling?: boolean;
  };
  /** Each caller must link an account of their own. */
  readonly hasPersonalAccounts?: boolean;
  readonly tools: ReadonlyMap<string, PinnedTool>;
}

/** A tenant's servers as they are now. */
export interface Registry {
  readonly servers: ReadonlyMap<string, Host>;
}

export interface Refusal {
  readonly code: RefusalCode | RejectionCode;
  /** For the model, to act on: it completes "Gatehouse refused this call: ". */
  readonly reason: string;
  readonly rule?: string;
  /** What an auditor needs, and what could reveal a hidden tool to the caller. */
  readonly forLog?: { readonly rule?: string; readonly conditionFailed: boolean };
  /** Of the limit that `rule` names, such as `60/min`. */
  readonly rate?: string;
  readonly retryAfterSeconds?: number;
  /** The page where a person can put it right. */
  readonly link?: string;
}
