import type { Approval } from '#libs/database';
import type { Caller } from '#libs/auth/identity';
import type { JsonObject } from '#libs/base/json';
import type { Message, Request } from '#libs/mcp';
import type { ApprovalTerms, Demand, PolicyTool } from '#libs/policy';
import type { Examination } from './decision/examine.js';
import type { Exchange } from './exchange/exchange.js';
import type { Refusal } from './refusal.js';
import type { Services } from './services.js';
import type { Client } from './exchange/client.js';
import type { Session } from './sessions/session.js';
import type { PinnedTool, RegisteredServer, Snapshot } from './tenants/snapshot.js';

export interface Arrival {
  readonly exchange: Exchange;
  readonly services: Services;
  /** Whether to decide on a snapshot that was confirmed after the request arrived. */
  readonly confirmed: boolean;
}

export interface Endpoint {
  readonly slug: string;
  /** Absent at the URL that combines all of the tenant's servers. */
  readonly server?: string;
}

export interface Admitted extends Arrival {
  readonly endpoint: Endpoint;
}

export interface Authenticated extends Admitted {
  readonly tenant: Snapshot;
  readonly caller: Caller;
  /** What the audit log says of the credential. */
  readonly credential: JsonObject;
  /** The caller as a later snapshot has it, unless its credential is no longer good. */
  readonly callerIn: (tenant: Snapshot) => Caller | undefined;
  /** When its open streams end, in milliseconds since 1970, so that the company's provider is asked again. */
  readonly validUntil?: number;
}

export interface Parsed extends Authenticated {
  /** A GET or a DELETE has none. */
  readonly message?: Message;
}

export interface Negotiated extends Parsed {
  readonly client: Client;
}

export interface InSession extends Negotiated {
  readonly session: Session;
}

export interface Asked extends InSession {
  readonly message: Request;
}

export type Verdict =
  | { readonly decision: 'allow'; readonly rule: string | undefined }
  | ({ readonly decision: 'deny' } & Refusal);

/** What the checks add to a call's record. */
export interface Notes {
  /** The refusals that were not enforced. */
  readonly observed?: readonly Refusal[];
  readonly threat?: JsonObject;
  /** The enforced rules that want a person's approval. */
  readonly demands?: readonly Demand[];
}

/** A tool, prompt or resource that was asked for, whether or not it exists. */
export interface Located {
  readonly subject: PolicyTool;
  /** The server that would get the call, if there is one. */
  readonly host: RegisteredServer | undefined;
  readonly tool?: PinnedTool;
}

export interface Continuation {
  /** The call that was answered `input_required`. */
  readonly callId: string;
  /** The server's own `requestState`, as JSON text. */
  readonly state: string | undefined;
  /** What that call was approved for. */
  readonly approved?: { readonly terms: readonly ApprovalTerms[]; readonly until: number };
}

export interface Call extends Asked, Located {
  readonly callId: string;
  readonly argumentsText: string;
  /** Parsed once for all the checks, with large integers kept whole. Large arguments are not parsed here. */
  readonly argumentsValue: unknown;
  /** The client's answers to a server's questions, as JSON text. */
  readonly inputResponses: string | undefined;
  readonly examination?: Examination;
  readonly continuation?: Continuation;
  readonly notes?: Notes;
  /** The approval that it has joined. To be allowed, it must spend it. */
  readonly approval?: Approval;
  /** Without one, the call is refused. */
  readonly verdict?: Verdict;
  readonly recordedAt?: number;
}

/** Only `record` makes one, and `forward` takes nothing else. */
export interface RecordedCall extends Call {
  readonly host: RegisteredServer;
  readonly recordedAt: number;
}
