import { PUSH_LIMITS } from './limits.js';
import type { Fault, Protocol, Receiver, Verdict } from './protocols/protocol.js';

/** How often the items that failed within a request are sent again, before the attempt ends. */
const ITEM_RETRIES = 3;
/** So many refusals of single items, with none taken, point to the receiver. */
const REFUSALS_IN_VAIN = 10;

/** Sends items in order, in as many requests as it takes to get a verdict on each. */
export class Sender {
  private refusalsInVain = 0;
  private tookAny = false;
  /** Once it is set, nothing more is sent. */
  private stoppedBy: Fault | undefined;

  constructor(
    private readonly protocol: Protocol,
    private readonly receiver: Receiver,
    private readonly batchSize: number,
    /** These items have failed for minutes, so a 500 may be due to one of them. */
    private readonly areSuspect: boolean,
  ) {}

  async send(items: readonly string[]): Promise<Verdict[]> {
    const verdicts: Verdict[] = [];
    while (verdicts.length < items.length)
      verdicts.push(...(await this.request(this.firstThatFit(items.slice(verdicts.length)))));
    return verdicts;
  }

  private firstThatFit(items: readonly string[]): string[] {
    let bytes = 1;
    return items.slice(0, this.batchSize).filter((item, index) => {
      bytes += Buffer.byteLength(item) + 1;
      return index === 0 || bytes <= PUSH_LIMITS.batchBytes;
    });
  }

  private async request(items: readonly string[], retries = 0): Promise<Verdict[]> {
    const { stoppedBy } = this;
    if (stoppedBy) return items.map(() => ({ ...stoppedBy, result: 'untried' }));
    const answer = await this.protocol.send(this.receiver, items);
    if (Array.isArray(answer)) return this.retryFailed(items, answer, retries);

    const isCrash = this.areSuspect && answer.result === 'failed' && answer.httpStatus === 500;
    const verdict: Verdict = isCrash ? { ...answer, result: 'refused' } : answer;
    if (verdict.result === 'taken') this.tookAny = true;
    else if (verdict.result === 'failed') this.stoppedBy = verdict;
    else if (items.length > 1) return this.split(items, verdict);
    else if (!this.tookAny && ++this.refusalsInVain === REFUSALS_IN_VAIN) this.stoppedBy = verdict;
    return items.map(() => verdict);
  }

  /** Finds the items that a request was refused for, or the size that the receiver takes. */
  private async split(items: readonly string[], { blamed = -1 }: Fault): Promise<Verdict[]> {
    const cuts = blamed in items ? [blamed, blamed + 1] : [Math.ceil(items.length / 2)];
    const verdicts: Verdict[] = [];
    for (const end of [...cuts, items.length])
      if (end > verdicts.length)
        verdicts.push(...(await this.request(items.slice(verdicts.length, end))));
    return verdicts;
  }

  private async retryFailed(
    items: readonly string[],
    verdicts: readonly Verdict[],
    retries: number,
  ): Promise<Verdict[]> {
    this.tookAny ||= verdicts.some(({ result }) => result === 'taken');
    const faults = verdicts.filter((verdict): verdict is Fault => verdict.result === 'failed');
    if (faults.length === 0) return [...verdicts];
    // Where the receiver took none, it needs the longer rest between attempts.
    if (retries === ITEM_RETRIES || !this.tookAny) {
      this.stoppedBy = faults[0];
      return [...verdicts];
    }
    await this.receiver.sleep(250 * 2 ** retries);
    const left = items.filter((_, index) => verdicts[index]?.result === 'failed');
    const again = await this.request(left, retries + 1);
    return verdicts.map((verdict) => (verdict.result === 'failed' && again.shift()) || verdict);
  }
}
