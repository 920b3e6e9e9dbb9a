import { setTimeout as sleep } from 'node:timers/promises';
import { v7 as uuid } from 'uuid';
import { recordEvent } from '#libs/audit';
import type { Config } from '#libs/platform/config';
import { DatabaseUnavailable, raiseVersion, UpstreamAccount, type Database } from '#libs/database';
import { Keyring, type KeyedTransaction } from '#libs/keyring';
import { NotLinked, TokenUnavailable } from './faults.js';
import { ACCOUNT_LIMITS } from './limits.js';
import { mayLink } from './links.js';
import { isUsable, openTokens, sealTokens, type Place, type Tokens } from './tokens.js';

export interface Need {
  readonly tenantId: string;
  readonly place: Place;
  readonly server: string;
  /** Only a person can make such a row, and bring it back once it has ended. */
  readonly linked: boolean;
  /** An access token that the server has just refused. */
  readonly rejected: string | undefined;
  /** Does what is slow but repeatable, and gives the one request to make under the lease. */
  readonly prepare: (last: Tokens | undefined) => Promise<() => Promise<Tokens>>;
  /** Takes new tokens whose account was removed meanwhile. */
  readonly discard: (tokens: Tokens) => Promise<void>;
}

export interface StoredTokens extends Tokens {
  readonly accountId: string;
}

const POLL_MS = 100;
const SAVE_ATTEMPTS = 5;

/** Keeps tokens in the database, where all processes agree on which of them renews. */
export class TokenStore {
  constructor(
    private readonly database: Database,
    private readonly config: Pick<Config, 'masterKey'>,
  ) {}

  async obtain(need: Need): Promise<StoredTokens> {
    const deadline = Date.now() + ACCOUNT_LIMITS.leaseMs + 10 * POLL_MS;
    let first: number | undefined;
    do {
      const { row, tokens } = await this.within(need.tenantId, (tx) => readAccount(tx, need));
      first ??= row.generation;
      // What was renewed during the wait is as fresh as any that this process could get.
      if (tokens && (row.generation > first || isUsable(tokens, need.rejected)))
        return { ...tokens, accountId: row.id };
      const request = await need.prepare(tokens);
      if (await this.lease(row)) return this.renew(need, row, request);
      await sleep(POLL_MS);
    } while (Date.now() < deadline);
    throw new TokenUnavailable('its token is taking too long to renew');
  }

  /** With the keys as they are now: a row may be sealed with one that is newer than any snapshot. */
  within<T>(tenantId: string, work: (tx: KeyedTransaction) => Promise<T>): Promise<T> {
    return this.database.forTenant(tenantId, async (tx) =>
      work({ ...tx, keyring: await Keyring.load(tx, this.config.masterKey) }),
    );
  }

  /** By the database's clock, which all processes share. */
  private async lease({ tenantId, id, generation }: UpstreamAccount): Promise<boolean> {
    const [, affected] = await this.database.forTenant(tenantId, ({ manager }) =>
      manager.query<[unknown, number]>(
        `UPDATE upstream_accounts SET renewing_until = now() + $4 * interval '1 millisecond'
         WHERE tenant_id = $1 AND id = $2 AND generation = $3
           AND (renewing_until IS NULL OR renewing_until < now())`,
        [tenantId, id, generation, ACCOUNT_LIMITS.leaseMs],
      ),
    );
    return affected === 1;
  }

  private async renew(
    need: Need,
    row: UpstreamAccount,
    request: () => Promise<Tokens>,
  ): Promise<StoredTokens> {
    const { tenantId, id, generation } = row;
    const tokens = await request().catch(async (error: unknown) => {
      await this.within(tenantId, async (tx) => {
        if (error instanceof NotLinked) await end(tx, row, need.server, error.message);
        else
          await tx.manager.update(
            UpstreamAccount,
            { tenantId, id, generation },
            { renewingUntil: null },
          );
      });
      throw error;
    });
    if (await this.save(row, tokens)) return { ...tokens, accountId: id };
    await need.discard(tokens);
    throw need.linked
      ? new NotLinked('the account was unlinked')
      : new TokenUnavailable('its token was withdrawn');
  }

  /** It insists, since the old refresh token is spent and the new one is nowhere else. */
  private async save(row: UpstreamAccount, tokens: Tokens): Promise<boolean> {
    const { tenantId, id, generation } = row;
    for (let attempt = 1; ; attempt++) {
      try {
        const { affected } = await this.within(tenantId, ({ manager, keyring }) =>
          manager.update(
            UpstreamAccount,
            { tenantId, id },
            {
              sealedTokens: sealTokens(keyring, row, tokens),
              generation: generation + 1,
              renewingUntil: null,
            },
          ),
        );
        return affected === 1;
      } catch (error) {
        if (!(error instanceof DatabaseUnavailable) || attempt === SAVE_ATTEMPTS) throw error;
        await sleep(POLL_MS * 2 ** attempt);
      }
    }
  }
}

/** Throws `NotLinked` if a person must link an account first. It asks no provider. */
export async function readAccount(
  tx: KeyedTransaction,
  { place, linked }: Pick<Need, 'place' | 'linked'>,
): Promise<{ row: UpstreamAccount; tokens: Tokens | undefined }> {
  const { manager, tenantId, keyring } = tx;
  if (!linked)
    await manager.query(
      `INSERT INTO upstream_accounts (tenant_id, id, created_at, server_id, binding, holder_id, generation)
       SELECT tenant_id, $3, now(), id, $4, $5, 0 FROM servers WHERE tenant_id = $1 AND id = $2
       ON CONFLICT DO NOTHING`,
      [tenantId, place.serverId, uuid(), place.binding, place.holderId],
    );
  const row = await manager.findOneBy(UpstreamAccount, { tenantId, ...place });
  if (!row)
    throw linked ? new NotLinked('no account is linked') : new TokenUnavailable('it was removed');
  if (linked && !row.sealedTokens) throw new NotLinked('the linked account has expired');
  if (row.linkedBy && !(await mayLink(tx, row.linkedBy, row.holderId)))
    throw new NotLinked('its account was linked by a former owner');
  return { row, tokens: openTokens(keyring, row) };
}

async function end(
  tx: KeyedTransaction,
  { tenantId, id, generation, holderId }: UpstreamAccount,
  server: string,
  cause: string,
): Promise<void> {
  // First, as in every change of a tenant: other proxies must let go of the access token.
  await raiseVersion(tx);
  const { affected } = await tx.manager.update(
    UpstreamAccount,
    { tenantId, id, generation },
    { sealedTokens: null, generation: generation + 1, renewingUntil: null },
  );
  if (affected)
    await recordEvent(tx, tx.keyring, {
      type: 'account.expired',
      actor: holderId,
      outcome: 'failure',
      detail: { accountId: id, server, cause },
    });
}
