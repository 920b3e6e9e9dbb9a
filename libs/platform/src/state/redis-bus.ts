import { Redis } from 'ioredis';
import { throttledLogger, type Logger } from '#libs/platform/log';
import { redisOptions } from '#libs/platform/redis';
import type { Bus } from './bus.js';
import { isDemoted } from './shared-state.js';

const CHANNEL = 'gatehouse:bus:';
const CHECK_EVERY_MS = 2000;

/** On connections of its own, so that a large answer holds up no rate limit. */
export class RedisBus implements Bus {
  private readonly handlers = new Map<string, (message: Buffer) => void>();
  private readonly publisher: Redis;
  private readonly subscriber: Redis;
  private readonly logError: (error: unknown) => void;
  /** Only a write shows that the server is still the primary. */
  private readonly watch = setInterval(() => {
    this.publisher.set(`${CHANNEL}check`, '', 'PX', CHECK_EVERY_MS).catch(() => undefined);
  }, CHECK_EVERY_MS).unref();

  constructor(url: string, log: Logger) {
    this.logError = throttledLogger(log, 'connectors at other proxies cannot be reached');
    // While Redis is down, a message fails at once and is never replayed.
    this.publisher = new Redis(url, {
      ...redisOptions(url),
      lazyConnect: true,
      enableOfflineQueue: false,
      maxRetriesPerRequest: 0,
      autoResendUnfulfilledCommands: false,
      autoResubscribe: false,
      socketTimeout: 5000,
      reconnectOnError: isDemoted,
      retryStrategy: () => 250,
    });
    this.subscriber = this.publisher.duplicate({ keepAlive: 10_000 });
    this.subscriber
      .on('error', this.logError)
      .on('ready', () => {
        for (const channel of this.handlers.keys()) void this.join(channel);
      })
      .on('messageBuffer', (channel: Buffer, message: Buffer) =>
        this.handlers.get(channel.toString())?.(message),
      );
    // A subscriber only waits, so it would not notice that its server is silent or no longer the primary.
    this.publisher
      .on('error', this.logError)
      .on(
        'reconnecting',
        () => this.subscriber.status === 'ready' && this.subscriber.disconnect(true),
      );
  }

  async connect(): Promise<this> {
    await Promise.all([this.publisher.connect(), this.subscriber.connect()]).catch(this.logError);
    return this;
  }

  subscribe(topic: string, onMessage: (message: Buffer) => void): Promise<void> {
    this.handlers.set(CHANNEL + topic, onMessage);
    return this.join(CHANNEL + topic);
  }

  unsubscribe(topic: string): void {
    this.handlers.delete(CHANNEL + topic);
    this.subscriber.unsubscribe(CHANNEL + topic).catch(() => undefined);
  }

  publish(topic: string, message: Buffer): Promise<boolean> {
    return this.publisher.publish(CHANNEL + topic, message).then(
      (subscribers) => subscribers > 0,
      () => false,
    );
  }

  async close(): Promise<void> {
    clearInterval(this.watch);
    this.subscriber.disconnect();
    // What was published last still goes out.
    await this.publisher.quit().catch(() => this.publisher.disconnect());
  }

  private async join(channel: string): Promise<void> {
    await this.subscriber.subscribe(channel).catch(this.logError);
  }
}
