import type { Signal } from '#libs/base/hot-path';
import type { ServerFailure } from '../failure.js';

/** Takes one message's text. Reading pauses until it resolves, which is the back-pressure. */
export type Receive = (text: string) => Promise<void>;

export interface Outgoing {
  readonly text: string;
  /** Safe to send twice: anything but a call. */
  readonly repeatable: boolean;
  readonly signal: Signal;
  readonly headers?: Readonly<Record<string, string>>;
  /** Told whether the server provably does not have it, and will not once `signal` aborts. */
  readonly noteUnsent?: (isUnsent: boolean) => void;
  /** For a request: where the messages go that the transport can tie to it. */
  readonly reply?: { readonly receive: Receive; readonly isAnswered: () => boolean };
}

export interface TransportEvents {
  /** A message that the transport cannot tie to a request. */
  readonly receive: Receive;
  /** A message on a shared channel that was too large to keep, but for its two ends. */
  readonly skipped: (head: string, tail: string, failure: ServerFailure) => void;
  /** Later requests need a new transport. With a failure, those under way can get no answer either. */
  readonly lost: (failure?: ServerFailure) => void;
}

export interface Transport {
  /** All answers come on one channel, so a request has no stream of its own to close. */
  readonly sharesChannel: boolean;
  /** An HTTP server has opened a session, in which it may keep state. */
  readonly hasSession?: boolean;
  /** Rejects with a `ServerFailure` when no answer can come any more. */
  send(message: Outgoing): Promise<void>;
  /** Called with the agreed version once the handshake is answered. */
  agreeOn?(protocolVersion: string): void;
  /** Takes output that is no message, where a server may write any. Undefined stands for a line that is too long. */
  readonly log?: (line: string | undefined) => void;
  /** Starts to take the messages that the server sends on its own. */
  listen?(): Promise<void>;
  close(): Promise<void>;
}

export type OpenTransport = (events: TransportEvents) => Transport;
