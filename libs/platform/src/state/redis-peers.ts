import { randomUUID } from 'node:crypto';
import type { Redis, Result } from 'ioredis';
import { throttledLogger, type Logger } from '#libs/platform/log';
import { NOTES_BYTES, type TopicHandler, type Peers } from './peers.js';
import { StateUnavailable, unavailable } from './shared-state.js';

/** A channel is no key, so the client's own prefix does not apply to it. */
const CHANNEL = 'gatehouse:state:';
const TIMEOUT_MS = 2000;

/** The empty name holds the size of the notes. */
const NOTE = `
local old = redis.call('HGET', KEYS[1], ARGV[1])
local size = tonumber(redis.call('HGET', KEYS[1], '') or 0) - (old and #ARGV[1] + #old or 0)
if ARGV[4] then
  size = size + #ARGV[1] + #ARGV[4]
  if size > tonumber(ARGV[3]) and not old then return end
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[4], '', size)
elseif old then
  redis.call('HDEL', KEYS[1], ARGV[1])
  redis.call('HSET', KEYS[1], '', size)
end
redis.call('PEXPIRE', KEYS[1], ARGV[2])`;

const NOTES = `
redis.call('PEXPIRE', KEYS[1], ARGV[1])
return redis.call('HGETALL', KEYS[1])`;

declare module 'ioredis' {
  interface RedisCommander<Context> {
    note(
      key: string,
      name: string,
      ttlMs: number,
      bytes: number,
      ...value: string[]
    ): Result<null, Context>;
    notes(key: string, ttlMs: number): Result<string[], Context>;
  }
}

const notesOf = (topic: string): string => `${topic}/notes`;

/**
 * A topic is a channel, and each process has one more for receipts. A message is
 * `sender number text`, and a receipt is `number taken`.
 */
export class RedisPeers implements Peers {
  private readonly inbox = `${CHANNEL}peer/${randomUUID()}`;
  private readonly hearers = new Map<string, TopicHandler>();
  private readonly waiting = new Map<string, (taken: boolean) => void>();
  private readonly subscriber: Redis;
  private readonly logError: (error: unknown) => void;
  private sent = 0;

  constructor(
    private readonly redis: Redis,
    log: Logger,
  ) {
    this.logError = throttledLogger(log, 'other proxies cannot be heard');
    redis.defineCommand('note', { lua: NOTE, numberOfKeys: 1 });
    redis.defineCommand('notes', { lua: NOTES, numberOfKeys: 1 });
    // The client would restore neither what was asked for during an outage, nor what was left.
    this.subscriber = redis.duplicate({ autoResubscribe: false, keepAlive: 10_000 });
    this.subscriber
      .on('error', this.logError)
      .on('ready', () => {
        for (const channel of [this.inbox, ...this.hearers.keys()]) void this.subscribe(channel);
      })
      .on('message', (channel: string, message: string) => void this.receive(channel, message));
    // A subscriber only waits, so it would not notice that its server is silent or no longer the primary.
    redis.on(
      'reconnecting',
      () => this.subscriber.status === 'ready' && this.subscriber.disconnect(true),
    );
  }

  async connect(): Promise<this> {
    await this.subscriber.connect().catch(this.logError);
    return this;
  }

  listen(topic: string, handler: TopicHandler): Promise<void> {
    this.hearers.set(CHANNEL + topic, handler);
    return this.subscribe(CHANNEL + topic);
  }

  leave(topic: string): void {
    this.hearers.delete(CHANNEL + topic);
    this.subscriber.unsubscribe(CHANNEL + topic).catch(() => undefined);
  }

  tell(topic: string, text: string): Promise<boolean> {
    const number = String(++this.sent);
    let timer: NodeJS.Timeout;
    return new Promise<boolean>((resolve, reject) => {
      timer = setTimeout(() => reject(new StateUnavailable('a peer did not answer')), TIMEOUT_MS);
      // Receipts come by another connection, and may be here before the count of listeners is.
      let [receipts, listeners] = [0, Infinity];
      this.waiting.set(number, (taken) => {
        if (taken || ++receipts >= listeners) resolve(taken);
      });
      this.redis
        .publish(CHANNEL + topic, `${this.inbox} ${number} ${text}`)
        .catch(unavailable)
        .then((count) => {
          listeners = count;
          if (receipts >= listeners) resolve(false);
        }, reject);
    }).finally(() => {
      clearTimeout(timer);
      this.waiting.delete(number);
    });
  }

  async note(topic: string, name: string, value: string | undefined, ttlMs: number): Promise<void> {
    const values = value === undefined ? [] : [value];
    await this.redis.note(notesOf(topic), name, ttlMs, NOTES_BYTES, ...values).catch(unavailable);
  }

  async notes(topic: string, ttlMs: number): Promise<Map<string, string>> {
    const flat = await this.redis.notes(notesOf(topic), ttlMs).catch(unavailable);
    const notes = new Map<string, string>();
    for (let at = 0; at < flat.length; at += 2) notes.set(flat[at] ?? '', flat[at + 1] ?? '');
    notes.delete('');
    return notes;
  }

  async dropNotes(topic: string): Promise<void> {
    await this.redis.del(notesOf(topic)).catch(unavailable);
  }

  close(): void {
    this.subscriber.disconnect();
  }

  private async subscribe(channel: string): Promise<void> {
    await this.subscriber.subscribe(channel).catch(this.logError);
  }

  private async receive(channel: string, message: string): Promise<void> {
    const [first = '', second = ''] = message.split(' ', 2);
    if (channel === this.inbox) return this.waiting.get(first)?.(second === 'true');
    if (first === this.inbox) return this.waiting.get(second)?.(false);

    const text = message.slice(first.length + second.length + 2);
    const taken = await this.hearers.get(channel)?.(text).catch(this.logError);
    await this.redis.publish(first, `${second} ${taken === true}`).catch(this.logError);
  }
}
