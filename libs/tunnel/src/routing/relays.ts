import { hkdfSync, randomUUID } from 'node:crypto';
import { keysIn, seal, unseal } from '#libs/keyring';
import type { MasterKey } from '#libs/platform/config';
import type { Bus } from '#libs/platform/state';
import { Link, type LinkOptions } from '../streams/index.js';
import { RelayCipher } from './relay-cipher.js';

/** One end of a relay. */
export interface RelayEnd {
  readonly id: string;
  /** The process at the other end. */
  readonly peer: string;
  readonly key: Buffer;
}

type NoteHandler = (note: unknown, sender: string) => void;

/** A message is its kind, its sender, a relay's id unless it is a note, and its body. */
const KIND = { note: 'n', frames: 'f', gone: 'g' } as const;
const SENDER_END = 1 + 36;
const RELAY_END = SENDER_END + 36;
/** Each beat also shows whether the other process is still subscribed. */
const HEARTBEAT_MS = 2000;

export const inboxOf = (process: string): string => `tunnel/process/${process}`;

/** Encrypted notes and links between the processes of one installation, over a bus that may lose messages. */
export class Relays {
  private readonly self = randomUUID();
  private readonly links = new Map<string, { link: Link; cipher: RelayCipher }>();
  private readonly noteKeys: readonly Buffer[];
  private readonly listening: Promise<void>;

  constructor(
    private readonly bus: Promise<Bus>,
    masterKey: MasterKey,
    onOwnNote: NoteHandler,
  ) {
    this.noteKeys = keysIn(masterKey).map((key) =>
      Buffer.from(hkdfSync('sha256', key, '', 'gatehouse tunnel relay', 32)),
    );
    this.listening = this.listen(inboxOf(this.self), onOwnNote);
  }

  async listen(topic: string, onNote: NoteHandler): Promise<void> {
    await (
      await this.bus
    ).subscribe(topic, (message) => {
      const kind = message.toString('latin1', 0, 1);
      const sender = message.toString('latin1', 1, SENDER_END);
      if (sender === this.self) return;
      if (kind !== KIND.note) return this.receive(kind, sender, message);
      const note = this.openNote(message.toString('latin1', SENDER_END), `${topic} ${sender}`);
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

  link({ id, peer, key }: RelayEnd, onOffer?: LinkOptions['onOffer']): Link {
    const cipher = new RelayCipher(key, !onOffer);
    const header = Buffer.from(KIND.frames + this.self + id);
    const link: Link = new Link(
      {
        send: (message) =>
          void this.publish(inboxOf(peer), Buffer.concat([header, ...cipher.seal(message)])).then(
            (mayArrive) => mayArrive || link.close('the other process cannot be reached'),
          ),
        close: () => {
          this.links.delete(id);
          this.sayGone(peer, id);
        },
      },
      { onOffer, heartbeatMs: HEARTBEAT_MS },
    );
    this.links.set(id, { link, cipher });
    return link;
  }

  async close(): Promise<void> {
    for (const { link } of this.links.values()) link.close();
    await (await this.bus).close();
  }

  private async publish(topic: string, message: Buffer): Promise<boolean> {
    return (await this.bus).publish(topic, message);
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
    void this.publish(inboxOf(peer), Buffer.from(KIND.gone + this.self + id));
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
