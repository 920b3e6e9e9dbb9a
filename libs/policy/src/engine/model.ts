import type { JsonObject } from '#libs/base/json';
import type { Policy, PolicyCall, PolicyTool } from '#libs/policy';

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
  readonly settings: { readonly validation?: 'enforce' | 'warn' };
  readonly tools: ReadonlyMap<string, PinnedTool>;
}

export type DenialCode =
  | 'caller_suspended'
  | 'tool_not_allowed'
  | 'resource_not_allowed'
  | 'prompt_not_allowed'
  | 'tool_changed'
  | 'masked_value'
  | 'schema_mismatch'
  | 'argument_not_allowed'
  | 'threat_detected'
  | 'flow_not_allowed';

export interface Refusal {
  readonly code: DenialCode;
  /** For the model, to act on: it completes "Gatehouse refused this call: ". */
  readonly reason: string;
  readonly rule?: string;
  /** What an auditor needs, and what could reveal a hidden tool to the caller. */
  readonly forLog?: { readonly rule?: string; readonly conditionFailed: boolean };
}

export interface Objection extends Refusal {
  /** It is only recorded, and the call goes on. */
  readonly observed: boolean;
}

export type Denied = { readonly decision: 'deny' } & Refusal;

/** A call, and the policy to judge it by. */
export interface Question {
  readonly policy: Policy;
  readonly call: PolicyCall;
  /** Whether an enabled server would get the call. */
  readonly exists: boolean;
}

/** A tenant's servers as they are now. */
export interface Registry {
  readonly servers: ReadonlyMap<string, Host>;
  /** Why the arguments, which were read from `text`, do not fit the tool's schema. */
  mismatchOf(tool: PinnedTool, args: unknown, text: string): string | undefined;
}
