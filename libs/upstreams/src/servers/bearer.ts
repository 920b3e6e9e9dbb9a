import { NotLinked, TokenUnavailable, type TokenSource } from '#libs/upstreams/accounts';
import { DatabaseUnavailable } from '#libs/database';
import type { KnownSecrets } from '#libs/detectors';
import { ServerFailure } from '#libs/mcp';

/** A long call may outlast several tokens. */
const REMEMBERED_TOKENS = 32;

/** One connection's tokens, which must be removed from whatever its server says. */
export class Bearer {
  private readonly sent = new Map<string, KnownSecrets>();

  constructor(
    private readonly source: TokenSource,
    private readonly stored: KnownSecrets,
  ) {}

  readonly token = async (rejected?: string): Promise<string> => {
    const { accessToken, secrets } = await this.source(rejected).catch((error: unknown) => {
      throw tokenFailure(error);
    });
    this.sent.set(accessToken, secrets);
    const [oldest] = this.sent.size > REMEMBERED_TOKENS ? this.sent.keys() : [];
    if (oldest) this.sent.delete(oldest);
    return accessToken;
  };

  get secrets(): KnownSecrets[] {
    return [...this.sent.values(), this.stored];
  }
}

/** One caller's account says nothing of the server's health. */
function tokenFailure(cause: unknown): ServerFailure {
  const why =
    cause instanceof NotLinked || cause instanceof TokenUnavailable
      ? cause.message
      : cause instanceof DatabaseUnavailable
        ? 'the database is unavailable'
        : 'Gatehouse failed';
  return new ServerFailure('not_run', `no token can be had for it: ${why}`, {
    cause,
    ownDoing: true,
  });
}
