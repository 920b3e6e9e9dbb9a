import { Injectable } from '@nestjs/common';
import { Egress } from '#libs/platform/egress';
import type { JobName, Jobs } from '#libs/platform/queue';
import type { DeliveryContext } from '#libs/exports/webhooks';
import { WorkerContext } from '../worker-context.js';
import { JobProcessor } from './job-processor.js';

/** Then the job gives up its place, and the sweep queues it again. */
const TURN_MS = 5000;

/** A job that sends to one receiver, a request at a time. */
@Injectable()
export abstract class SendingProcessor<Name extends JobName> extends JobProcessor<Name> {
  protected readonly delivery: DeliveryContext;

  constructor(context: WorkerContext) {
    super(context);
    const { config, database, stopping } = context;
    this.delivery = { config, database, egress: new Egress(config) };
    stopping.addEventListener('abort', () => void this.delivery.egress.close());
  }

  /** Says whether to go on. */
  protected abstract sendNext(data: Jobs[Name]): Promise<boolean>;

  protected async run(data: Jobs[Name]): Promise<void> {
    const until = performance.now() + TURN_MS;
    while (performance.now() < until && !this.context.stopping.aborted) {
      if (!(await this.sendNext(data))) return;
    }
  }
}
