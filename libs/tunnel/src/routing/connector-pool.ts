import type { Signal } from '#libs/base/hot-path';
import { RESET, StreamReset, type Link, type Stream } from '../streams/index.js';

/** A way to one running connector: its socket, or a relay to the proxy that holds that. */
export interface Member {
  readonly socketId: string;
  readonly link: Link;
  /** Whether its token still counts. The proxy at the far end of a relay checks that itself. */
  readonly isValid?: () => Promise<boolean>;
}

/** No connector has seen more than the offer, so nothing has run. */
export class NotTaken extends Error {
  constructor(
    readonly reason:
      'absent' | 'silent' | 'busy' | 'notAllowed' | 'unsupported' | 'noBus' | 'busDown',
  ) {
    super(`no connector took it (${reason})`);
  }
}

/** An offer that is unanswered for this long goes to the next connector as well. */
const TICK_MS = 250;
/** Time to find a connector at another proxy, or for one to reconnect. */
export const ABSENT_MS = 3000;
export const UNANSWERED_MS = 8000;
/** For this long, a connector that left an offer unanswered is asked last. */
const SLOW_MS = 5000;

const DECLINES: ReadonlyMap<string, NotTaken['reason']> = new Map([
  [RESET.notAllowed, 'notAllowed'],
  [RESET.unsupported, 'unsupported'],
  [RESET.busy, 'busy'],
] as const);

/** The running connectors of one name, which take streams in turn. */
export class ConnectorPool {
  /** In the order of their turns. */
  readonly members = new Set<Member>();
  private readonly slowUntil = new WeakMap<Member, number>();
  private readonly newcomerListeners = new Set<() => void>();

  /** `search` looks for members at other proxies. */
  constructor(private readonly search: () => void) {}

  add(member: Member): void {
    this.members.add(member);
    member.link.once('close', () => this.members.delete(member));
    for (const listener of this.newcomerListeners) listener();
  }

  /** Gives the one stream that was accepted, for the caller to release. The other offers are withdrawn. */
  offer(offer: Buffer, signal?: Signal): Promise<Stream> {
    const tried = new Set<Member>();
    const unanswered = new Map<Stream, Member>();
    let declined: NotTaken['reason'] = 'absent';
    let waitedMs = 0;

    return new Promise((resolve, reject) => {
      if (signal?.aborted) throw signal.reason;
      const settle = (outcome: Stream | Error): void => {
        clearInterval(timer);
        signal?.removeEventListener('abort', onAbort);
        this.newcomerListeners.delete(onNewcomer);
        for (const stream of unanswered.keys()) if (stream !== outcome) stream.destroy();
        unanswered.clear();
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const take = async (stream: Stream, member: Member): Promise<void> => {
        this.slowUntil.delete(member);
        // Awaited in any case, so that a reset in the same message is seen first.
        const isValid = await (member.isValid?.().catch(() => false) ?? true);
        if (!isValid || stream.destroyed) stream.destroy();
        else if (unanswered.has(stream)) settle(stream);
      };
      const onDecline = (stream: Stream): void => {
        if (!unanswered.delete(stream)) return;
        const { errored } = stream;
        if (errored instanceof StreamReset) declined = DECLINES.get(errored.reason) ?? declined;
        const isFinal = declined === 'notAllowed' || declined === 'unsupported';
        if (!offerToNext() && isFinal && unanswered.size === 0) settle(new NotTaken(declined));
      };
      const offerToNext = (): boolean => {
        const member = this.next(tried);
        if (!member) {
          this.search();
          return false;
        }
        tried.add(member);
        const stream = member.link.offer(offer);
        unanswered.set(stream, member);
        stream
          .once('accepted', () => void take(stream, member))
          .once('close', () => onDecline(stream));
        return true;
      };
      const onNewcomer = (): void => void (unanswered.size === 0 && offerToNext());
      const onAbort = (): void => settle(signal?.reason as Error);
      const timer = setInterval(() => {
        waitedMs += TICK_MS;
        for (const member of unanswered.values())
          this.slowUntil.set(member, performance.now() + SLOW_MS);
        if (unanswered.size === 0 && waitedMs >= ABSENT_MS) settle(new NotTaken(declined));
        else if (waitedMs >= UNANSWERED_MS) settle(new NotTaken('silent'));
        else offerToNext();
      }, TICK_MS);
      signal?.addEventListener('abort', onAbort);
      this.newcomerListeners.add(onNewcomer);
      offerToNext();
    });
  }

  private next(tried: ReadonlySet<Member>): Member | undefined {
    const now = performance.now();
    const left = [...this.members].filter((member) => !tried.has(member));
    const staying = left.filter(({ link }) => !link.isDraining);
    const member =
      staying.find((one) => (this.slowUntil.get(one) ?? 0) <= now) ?? staying[0] ?? left[0];
    if (member && this.members.delete(member)) this.members.add(member);
    return member;
  }
}
