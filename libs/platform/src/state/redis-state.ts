import { Redis, type Result } from 'ioredis';
import { Batcher, sharedProbe } from '#libs/base/async';
import { throttledLogger, type Logger } from '#libs/platform/log';
import { cannotConnectToRedis, redisOptions, requireUsableRedis } from '#libs/platform/redis';
import type { Peers } from './peers.js';
import { RedisPeers } from './redis-peers.js';
import { RECORD_KEY, TICKET_SCRIPTS } from './redis-tickets.js';
import { giveBack, spendAll, WINDOW_SCRIPTS, type Full } from './redis-windows.js';
import {
  isDemoted,
  SharedState,
  unavailable,
  type Exceeded,
  type Redemption,
  type Reservation,
  type Ticket,
  type Window,
} from './shared-state.js';

interface Spending {
  readonly windows: readonly Window[];
  full?: Full;
  at: number;
}

const MAX_SPENDINGS = 500;
const CHECK_RECORD_EVERY_MS = 1000;

/** GETEX would need Redis 6.2, and Azure's is 6.0. */
const RENEW = `
redis.call('PEXPIRE', KEYS[1], ARGV[1])
return redis.call('GET', KEYS[1])`;

declare module 'ioredis' {
  interface RedisCommander<Context> {
    renew(key: string, ttlMs: number): Result<string | null, Context>;
  }
}

export class RedisState extends SharedState {
  readonly isReachable = sharedProbe(() => this.redis.ping());

  /** A loss counts from when it is noticed, so it is not left for the next token to find. */
  private readonly watch = setInterval(() => {
    this.redis.startRecord(RECORD_KEY).catch(() => undefined);
  }, CHECK_RECORD_EVERY_MS).unref();

  private readonly spendings = new Batcher<Spending, void>(async (batch) => {
    const all = batch.map(({ windows }) => windows);
    const [outcomes, at] = await spendAll(this.redis, all).catch(unavailable);
    batch.forEach((spending, index) => {
      spending.full = outcomes[index];
      spending.at = at;
    });
  }, MAX_SPENDINGS);

  private readonly peers: RedisPeers[] = [];

  private constructor(
    private readonly redis: Redis,
    private readonly log: Logger,
  ) {
    super();
  }

  static async connect(url: string, log: Logger): Promise<RedisState> {
    await requireUsableRedis(url);
    // While Redis is down, a command fails at once and is never replayed.
    const redis = new Redis(url, {
      ...redisOptions(url),
      keyPrefix: 'gatehouse:state:',
      lazyConnect: true,
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      autoResendUnfulfilledCommands: false,
      commandTimeout: 2000,
      socketTimeout: 5000,
      reconnectOnError: isDemoted,
      retryStrategy: () => 250,
      scripts: { ...WINDOW_SCRIPTS, ...TICKET_SCRIPTS, renew: { lua: RENEW, numberOfKeys: 1 } },
    });
    redis.on('error', throttledLogger(log, 'Redis is unavailable'));
    try {
      await redis.connect();
      await redis.startRecord(RECORD_KEY);
    } catch (error) {
      redis.disconnect();
      cannotConnectToRedis(error);
    }
    return new RedisState(redis, log);
  }

  async reserve<W extends Window>(windows: readonly W[]): Promise<Exceeded<W> | Reservation> {
    const spending: Spending = { windows, at: 0 };
    await this.spendings.add(spending);
    const { full, at } = spending;
    if (full) return { window: windows[full[0]] as W, retryAfterMs: full[1] };
    return { giveBack: () => giveBack(this.redis, windows, at).catch(() => undefined) };
  }

  async set(key: string, value: string, ttlMs: number): Promise<void> {
    await this.redis.set(key, value, 'PX', ttlMs).catch(unavailable);
  }

  async renew(key: string, ttlMs: number): Promise<string | undefined> {
    return (await this.redis.renew(key, ttlMs).catch(unavailable)) ?? undefined;
  }

  async delete(key: string): Promise<boolean> {
    return (await this.redis.del(key).catch(unavailable)) > 0;
  }

  redeem({ book, id, ttlMs, unusedBefore, capacity }: Ticket): Promise<Redemption> {
    return this.redis
      .redeem(RECORD_KEY, `tickets/${book}`, id, ttlMs, unusedBefore, capacity)
      .catch(unavailable);
  }

  joinPeers(): Promise<Peers> {
    const peers = new RedisPeers(this.redis, this.log);
    this.peers.push(peers);
    return peers.connect();
  }

  close(): void {
    clearInterval(this.watch);
    for (const peers of this.peers) peers.close();
    this.redis.disconnect();
  }
}
