import { CookieJar, type Egress, type Inbound, type Outbound } from '#libs/platform/egress';
import { extend } from '#libs/base/hot-path';
import { discard } from './http-body.js';

export interface HttpTarget {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly tls?: Outbound['tls'];
  /** Gives an access token: another than `rejected`, if that is named. Rejects with a `ServerFailure`. */
  readonly bearer?: (rejected?: string) => Promise<string>;
  /** Whether a text from the server repeats one of these credentials. */
  readonly holdsSecret?: (text: string) => boolean;
}

type Request = Omit<Outbound, 'credentials' | 'cookies' | 'tls'>;

/** Sends a server's credentials with each request of one session, to its own origin only, and that session's cookies. */
export class Credentials {
  private readonly stored: NonNullable<Outbound['credentials']>;
  private readonly cookies = new CookieJar();
  private token: string | undefined;

  constructor(
    private readonly egress: Egress,
    private readonly target: HttpTarget,
  ) {
    this.stored = { origin: new URL(target.url).origin, headers: target.headers };
  }

  /** A 401 shows that the request was not run, so it is sent once more with a new token. */
  async send(request: Request): Promise<Inbound> {
    const { bearer } = this.target;
    if (!bearer) return this.sendWith(undefined, request);
    const token = (this.token = await bearer());
    const response = await this.sendWith(token, request);
    if (response.statusCode !== 401 || response.url.origin !== this.stored.origin) return response;
    discard(response);
    request.noteUnsent?.(true);
    return this.sendWith((this.token = await bearer(token)), request);
  }

  /** For ending a session, which is not worth a renewal. */
  sendAsBefore(request: Request): Promise<Inbound> {
    return this.sendWith(this.token, request);
  }

  private sendWith(token: string | undefined, request: Request): Promise<Inbound> {
    const { stored, cookies } = this;
    const credentials =
      token === undefined
        ? stored
        : { ...stored, headers: extend(stored.headers, { authorization: `Bearer ${token}` }) };
    return this.egress.request(extend(request, { credentials, cookies, tls: this.target.tls }));
  }
}
