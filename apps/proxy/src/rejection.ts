import type { TokenRefused } from '#libs/auth/identity';
import { REJECTIONS, type RejectionCode } from '#libs/contracts/codes';
import { RawObject } from '#libs/base/json';
import type { Overloaded } from '#libs/platform/inbound';
import { errorText, resultText, RPC_ERROR } from '#libs/mcp';
import type { overRequestLimit } from '#libs/check-state';
import type { Headers } from './exchange/reply.js';
import { resultFor, statusOf } from './exchange/eras.js';
import type { Arrival, Asked, Negotiated } from './request.js';
import { Stop } from './step.js';

export class Rejection extends Stop {
  /** In place of the code's usual one. */
  protected status: number | undefined;
  /** The setting that was met, for the record. */
  protected limit: { readonly rule: string; readonly rate: string } | undefined;
  /** In place of the JSON-RPC error. */
  protected answer: string | undefined;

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
    const entry = REJECTIONS[code];
    const rpcCode = RPC_ERROR['rpc' in entry ? entry.rpc : 'refused'];
    const status =
      this.status ?? (entry.status === 200 && client ? statusOf(client, rpcCode) : entry.status);
    const error = {
      code: rpcCode,
      message: `Gatehouse refused this request: ${reason}.`,
      data: { code, ...this.data },
    };
    exchange.reply.reject(
      status,
      this.answer ?? errorText(message?.kind === 'request' ? message.id : undefined, error),
      this.headers,
    );
    exchange.telemetry?.rejected(this.request, code);
    if (!tenant) return;

    const revoked = tenant.revoked.get(keyHash);
    const by = this.request.refusal?.by;
    services.rejections.add(tenant.keyring, {
      type:
        status === 401 ? 'auth.failed' : status === 429 ? 'request.throttled' : 'request.refused',
      actor: caller?.id ?? by?.id ?? revoked?.callerId ?? null,
      code,
      address: exchange.address,
      subject: this.limit
        ? `${this.limit.rule} ${this.limit.rate}`
        : (this.request.refusal?.mismatch?.claim ?? exchange.knownMethod),
      detail: {
        app: 'proxy',
        status,
        method: exchange.knownMethod,
        reason,
        ...this.limit,
        revokedKeyId: revoked?.keyId,
        by,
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
  constructor(request: Arrival, refusal: ReturnType<typeof overRequestLimit>) {
    const { reason, rule, rate, retryAfterSeconds } = refusal;
    super(request, 'rate_limited', reason, { 'retry-after': retryAfterSeconds }, { rule, rate });
    this.limit = { rule, rate };
  }
}

/** For Gatehouse's own tools. It is a result and not an error, so that the model can correct itself. */
export class InvalidToolInput extends Rejection {
  constructor(request: Asked, reason: string) {
    super(request, 'invalid_params', reason);
    const result = JSON.stringify({
      isError: true,
      content: [{ type: 'text', text: `Gatehouse refused this call: ${reason}.` }],
      _meta: { 'gatehouse/decision': { code: 'invalid_params' } },
    });
    this.status = 200;
    this.answer = resultText(request.message.id, resultFor(request, RawObject.of(result)));
  }
}
