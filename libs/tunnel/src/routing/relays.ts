import { randomUUID } from 'node:crypto';
import { deriveKey, keysIn, seal, unseal } from '#libs/keyring';
import type { MasterKey } from '#libs/platform/config';
import type { Bus } from '#libs/platform/state';
import { Link, type LinkOptions } from '../streams/index.js';
import { Outbox, windowAmong, type Queue } from './outbox.js';
import { RelayCipher } from './relay-cipher.js';

/** One end of a relay. */
export interface RelayEnd {
  readonly id: string;
  /** The process at the other end. */
  readonly peer: string;
  readonly key: Buffer;
  readonly tenantId: string;
}

type NoteHandler = (note: unknown, sender: string) => void;

/** A message is its kind, its sender, a relay's id if it is `frames` or `gone`, and its body. */
const KIND = { note: 'n', frames: 'f', gone: 'g', mark: 'm', receipt: 'r' } as const;
const SENDER_END = 1 + 36;
const RELAY_END = SENDER_END + 36;
/** Each beat also shows whether the other process is still subscribed. */
const HEARTBEAT_MS = 2000;

export const inboxOf = (process: string): string => `tunnel/process/${process}`;

/** Encrypted notes and links between the processes of one installation, over a bus that may lose messages. */
export class Relays {
  private readonly self = randomUUID();
  private readonly links = new Map<string, { link: Link; cipher: RelayCipher }>();
  private readonly outboxes = new Map<string, Outbox>();
  private readonly noteKeys: readonly Buffer[];
  private readonly listening: Promise<void>;

  constructor(
    private readonly bus: Promise<Bus>,
    masterKey: MasterKey,
    onOwnNote: NoteHandler,
  ) {
    this.noteKeys = keysIn(masterKey).map((secret) =>
      deriveKey({ secret }, 'gatehouse tunnel relay'),
    );
    this.listening = this.listen(inboxOf(this.self), onOwnNote);
  }

  /** Messages are waiting for another process to make room. */
  get hasUnsent(): boolean {
    return [...this.outboxes.values()].some(({ isEmpty }) => !isEmpty);
  }

  async listen(topic: string, onNote: NoteHandler): Promise<void> {
    await (
      await this.bus
    ).subscribe(topic, (message) => {
      const kind = message.toString('latin1', 0, 1);
      const sender = message.toString('latin1', 1, SENDER_END);
      if (sender === this.self) return;
      if (kind === KIND.frames || kind === KIND.gone) return this.receive(kind, sender, message);
      const body = message.toString('latin1', SENDER_END);
      if (kind === KIND.mark) return this.sendReceipt(sender, body);
      if (kind === KIND.receipt) {
        const [position, window] = body.split(' ', 2);
        return this.outboxes.get(sender)?.noteReceipt(Number(position), Number(window));
      }
      const note = this.openNote(body, `${topic} ${sender}`);
      if (note !== undefined) onNote(note, sender);
    });
  }

  leave(topic: string): void {
    void this.bus.then((bus) => bus.unsubscribe(topic));
  }

  /** At most once. It is sealed under each master key, as processes differ in those during a rotation. */
  async tell(topic: string, note: object): Promise<boolean> {
    const plain = Buffer.from(JSON.stringify(note));
    const copies = this.noteKeys.map((key) =>
      seal(key, plain, `${topic} ${this.self}`).toString('base64'),
    );
    await this.listening;
    return this.publish(topic, Buffer.from(KIND.note + this.self + copies.join(' ')));
  }

  link({ id, peer, key, tenantId }: RelayEnd, onOffer?: LinkOptions['onOffer']): Link {
    const cipher = new RelayCipher(key, !onOffer);
    const header = Buffer.from(KIND.frames + this.self + id);
    const outbox = this.outboxTo(peer);
    const queue: Queue = [];
    const enqueue = (bytes: number, publish: () => void): void => {
      queue.push({ bytes, publish });
      outbox.send(tenantId, queue);
    };
    outbox.relays++;
    const link: Link = new Link(
      {
        send: (message) =>
          enqueue(message.length, () => {
            const sealed = Buffer.concat([header, ...cipher.seal(message)]);
            void this.publish(inboxOf(peer), sealed).then(
              (mayArrive) => mayArrive || link.close('the other process cannot be reached'),
            );
          }),
        close: (fault) => {
          this.links.delete(id);
          outbox.relays--;
          if (fault !== undefined) queue.length = 0;
          // The end of an answer may still be waiting.
          if (queue.length > 0) enqueue(0, () => this.sayGone(peer, id));
          else this.sayGone(peer, id);
        },
      },
      { onOffer, heartbeatMs: HEARTBEAT_MS },
    );
    this.links.set(id, { link, cipher });
    return link;
  }

  async close(): Promise<void> {
    for (const { link } of this.links.values()) link.close();
    for (const outbox of this.outboxes.values()) outbox.close();
    await (await this.bus).close();
  }

  private async publish(topic: string, message: Buffer): Promise<boolean> {
    return (await this.bus).publish(topic, message);
  }

  private say(peer: string, kind: string, body: string): Promise<boolean> {
    return this.publish(inboxOf(peer), Buffer.from(kind + this.self + body));
  }

  private outboxTo(peer: string): Outbox {
    const outbox =
      this.outboxes.get(peer) ??
      new Outbox(
        (position) => this.say(peer, KIND.mark, String(position)),
        () => this.outboxes.delete(peer),
      );
    this.outboxes.set(peer, outbox);
    return outbox;
  }

  /** Relays go both ways, so those who send to this process are those that it has an outbox for. */
  private sendReceipt(peer: string, position: string): void {
    const senders = this.outboxes.size + Number(!this.outboxes.has(peer));
    void this.say(peer, KIND.receipt, `${Number(position)} ${windowAmong(senders)}`);
  }

  private receive(kind: string, sender: string, message: Buffer): void {
    const id = message.toString('latin1', SENDER_END, RELAY_END);
    const end = this.links.get(id);
    if (kind === KIND.gone) return end?.link.close('the other process closed the relay');
    if (!end) return this.sayGone(sender, id);
    const frames = end.cipher.open(message.subarray(RELAY_END));
    if (frames) end.link.receive(frames);
    else end.link.close('a message was lost');
  }

  private sayGone(peer: string, id: string): void {
    void this.say(peer, KIND.gone, id);
  }

  private openNote(text: string, context: string): unknown {
    for (const copy of text.split(' ', 2))
      for (const key of this.noteKeys)
        try {
          return JSON.parse(unseal(key, Buffer.from(copy, 'base64'), context).toString());
        } catch {
          // It is sealed under the other key, or is another installation's.
        }
    return undefined;
  }
}
