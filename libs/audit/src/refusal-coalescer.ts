import type { RejectionType } from '#libs/contracts/event-types';
import type { AuditEvent, DetailOf } from '#libs/contracts/events';
import type { Keyring } from '#libs/keyring';

export interface CoalescedEvent {
  readonly type: RejectionType;
  readonly actor: string | null;
  readonly code: string;
  readonly address: string;
  /** Keeps runs apart. It must come from a fixed set, such as the API's routes. */
  readonly subject?: string;
  /** What the first refusal of the run adds. */
  readonly detail?: Partial<DetailOf<RejectionType>>;
}

interface Run {
  readonly keyring: Keyring;
  readonly first: CoalescedEvent;
  readonly firstAt: number;
  readonly addresses: Set<string>;
  readonly timer: NodeJS.Timeout;
  lastAt: number;
  count: number;
}

const QUIET_MS = 700;
const LONGEST_RUN_MS = 10_000;
const MAX_ADDRESSES = 10;

/** Folds a run of like refusals into one event with a count, so that a flood cannot fill the log. */
export class RefusalCoalescer {
  private readonly runs = new Map<string, Run>();

  constructor(private readonly emit: (keyring: Keyring, event: AuditEvent) => void) {}

  add(keyring: Keyring, event: CoalescedEvent): void {
    // Nothing in the key is chosen by the sender, so the number of runs is bounded.
    const key = `${keyring.tenantId}/${event.type}/${event.actor}/${event.code}/${event.subject}`;
    const now = Date.now();
    let run = this.runs.get(key);
    if (!run) {
      const timer = setTimeout(() => this.end(key), QUIET_MS);
      run = {
        keyring,
        first: event,
        firstAt: now,
        lastAt: now,
        count: 0,
        addresses: new Set(),
        timer,
      };
      this.runs.set(key, run);
    }
    run.count++;
    run.lastAt = now;
    if (run.addresses.size < MAX_ADDRESSES) run.addresses.add(event.address);
    // A clock that has stepped back ends the run too.
    if (Math.abs(now - run.firstAt) < LONGEST_RUN_MS) run.timer.refresh();
    else this.end(key);
  }

  close(): void {
    for (const key of this.runs.keys()) this.end(key);
  }

  private end(key: string): void {
    const run = this.runs.get(key);
    if (!run) return;
    this.runs.delete(key);
    clearTimeout(run.timer);
    const { type, actor, code, detail } = run.first;
    const [firstAt, lastAt] = [run.firstAt, run.lastAt].map((time) => new Date(time).toISOString());
    this.emit(run.keyring, {
      type,
      actor,
      outcome: 'refused',
      detail: { ...detail, code, count: run.count, firstAt, lastAt, addresses: [...run.addresses] },
    });
  }
}
