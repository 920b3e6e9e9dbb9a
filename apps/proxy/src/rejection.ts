import type { TokenFault, TokenRefused } from '#libs/auth/identity';
import type { Overloaded } from '#libs/platform/inbound';
import { errorText, RPC_ERROR } from '#libs/mcp';
import type { Exceeded, Window } from '#libs/platform/state';
import type { Headers } from './exchange/reply.js';
import { statusOf } from './exchange/eras.js';
import type { Arrival, Negotiated } from './request.js';
import { Stop } from './step.js';

const { parse, invalidRequest, invalidParams, methodNotFound, internal, refused } = RPC_ERROR;

/** The HTTP status and the JSON-RPC code of each way to turn a request away before it is a call. */
const REJECTIONS = {
  malformed_json: [400, parse],
  duplicate_key: [400, invalidRequest],
  too_deep: [400, invalidRequest],
  batch_not_allowed: [400, invalidRequest],
  invalid_message: [400, invalidRequest],
  invalid_params: [200, invalidParams],
  invalid_meta: [400, invalidParams],
  header_mismatch: [400, RPC_ERROR.headerMismatch],
  unsupported_version: [400, RPC_ERROR.unsupportedVersion],
  server_unavailable: [200, refused],
  unknown_method: [200, methodNotFound],
  unknown_notification: [400, methodNotFound],
  unauthenticated: [401, refused],
  host_not_allowed: [403, refused],
  caller_suspended: [403, refused],
  tenant_suspended: [403, refused],
  not_found: [404, refused],
  session_not_found: [404, refused],
  method_not_allowed: [405, refused],
  request_timeout: [408, invalidRequest],
  body_too_large: [413, invalidRequest],
  unsupported_media_type: [415, invalidRequest],
  rate_limited: [429, refused],
  too_many_failures: [429, refused],
  too_many_tokens: [429, refused],
  internal_error: [500, internal],
  overloaded: [503, refused],
  audit_unavailable: [503, refused],
  state_unavailable: [503, refused],
  issuer_unavailable: [503, refused],
} as const;

export type RejectionCode = keyof typeof REJECTIONS | TokenFault;

const isListed = (code: RejectionCode): code is keyof typeof REJECTIONS => code in REJECTIONS;

export class Rejection extends Stop {
  /** In place of the code's usual one. */
  protected status: number | undefined;
  /** The setting that was met, for the record. */
  protected limit: { readonly rule: string; readonly rate: string } | undefined;

  constructor(
    /** As much as is known of the request. */
    private readonly request: Arrival &
      Partial<Negotiated> & { readonly keyHash?: string; readonly refusal?: TokenRefused },
    private readonly code: RejectionCode,
    private readonly reason: string,
    private readonly headers: Headers = {},
    private readonly data: object = {},
  ) {
    super('rejected');
  }

  /** Answers the client, and records the rejection if it concerns a tenant. */
  deliver(): void {
    const { exchange, services, tenant, caller, client, message, keyHash = '' } = this.request;
    const { code, reason } = this;
    const [usualStatus, rpcCode] = REJECTIONS[isListed(code) ? code : 'unauthenticated'];
    const status =
      this.status ?? (usualStatus === 200 && client ? statusOf(client, rpcCode) : usualStatus);
    const error = {
      code: rpcCode,
      message: `Gatehouse refused this request: ${reason}.`,
      data: { code, ...this.data },
    };
    exchange.reply.reject(
      status,
      errorText(message?.kind === 'request' ? message.id : undefined, error),
      this.headers,
    );
    exchange.observation?.rejected(this.request, code);
    if (!tenant) return;

    const revoked = tenant.revoked.get(keyHash);
    services.rejections.add(tenant.keyring, {
      type:
        status === 401 ? 'auth.failed' : status === 429 ? 'request.throttled' : 'request.refused',
      actor: caller?.id ?? revoked?.callerId ?? null,
      code,
      address: exchange.address,
      subject: this.limit
        ? `${this.limit.rule} ${this.limit.rate}`
        : this.request.refusal?.mismatch?.claim,
      detail: {
        app: 'proxy',
        status,
        reason,
        ...this.limit,
        revokedKeyId: revoked?.keyId,
        ...this.request.refusal?.mismatch,
      },
    });
  }
}

export class Overload extends Rejection {
  constructor(request: Arrival, { message, status }: Overloaded) {
    super(request, 'overloaded', message, { 'retry-after': 1 });
    this.status = status;
  }
}

export class RateLimited extends Rejection {
  constructor(
    request: Arrival,
    { window, retryAfterMs }: Exceeded<Window & Readonly<Record<'rule' | 'whose', string>>>,
  ) {
    const limit = { rule: window.rule, rate: window.rate.text };
    const reason = `it is over the limit of ${limit.rate} requests for ${window.whose}`;
    super(request, 'rate_limited', reason, { 'retry-after': retryAfter(retryAfterMs) }, limit);
    this.limit = limit;
  }
}

export const retryAfter = (ms: number): number => Math.max(1, Math.ceil(ms / 1000));
