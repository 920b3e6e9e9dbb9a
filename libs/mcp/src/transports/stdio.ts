import { setTimeout as sleep } from 'node:timers/promises';
import { describeError } from '#libs/platform/log';
import type { SandboxedProcess } from '#libs/mcp/sandbox';
import { ServerFailure } from '../failure.js';
import { readLines } from './lines.js';
import { tooLarge } from './memory-limits.js';
import { SkippedMessage } from './skipped-message.js';
import type { Outgoing, Transport, TransportEvents } from './transport.js';

const EXIT_TIMEOUT_MS = 500;

/** One message a line, to and from one process. */
export class StdioTransport implements Transport {
  readonly sharesChannel = true;
  private hasWritten = false;

  constructor(
    private readonly launched: Promise<SandboxedProcess>,
    private readonly maxMessageBytes: number,
    private readonly events: TransportEvents,
    readonly log?: Transport['log'],
  ) {
    launched.then((process) => this.read(process)).catch(() => undefined);
  }

  async send({ text }: Outgoing): Promise<void> {
    const { stdin } = await this.launched.catch((cause: unknown) => {
      throw new ServerFailure('not_run', describeError(cause), { cause });
    });
    const isFirst = !this.hasWritten;
    this.hasWritten = true;
    // A line break in JSON is only whitespace.
    const line = `${text.replace(/[\r\n]/g, ' ')}\n`;
    const wasOpen = stdin.writable;
    const failed =
      !wasOpen || (await new Promise<unknown>((written) => stdin.write(line, written)));
    // For a process that never took a message, its exit will say more.
    if (!failed || isFirst) return;
    this.events.lost();
    if (!wasOpen) throw new ServerFailure('session_lost', 'its process had ended');
    // Node fails queued writes as one, so the process may have read this. Its answer or its exit may yet come.
    await sleep(2 * EXIT_TIMEOUT_MS);
    throw new ServerFailure('outcome_unknown', 'it closed its input');
  }

  async close(): Promise<void> {
    await this.launched.then(
      (process) => process.stop(),
      () => undefined,
    );
  }

  private async read(process: SandboxedProcess): Promise<void> {
    process.stdin.on('error', () => undefined);
    // Either may come first: a child of the process can keep its output open.
    const exit = process.exited.then((how) => sleep(EXIT_TIMEOUT_MS, how));
    const silence = this.readMessages(process).then(() =>
      Promise.race([process.exited, sleep(EXIT_TIMEOUT_MS, 'closed its output')]),
    );
    this.events.lost(
      new ServerFailure('outcome_unknown', `it ${await Promise.race([exit, silence])}`),
    );
  }

  private async readMessages({ stdout }: SandboxedProcess): Promise<void> {
    const { maxMessageBytes, events } = this;
    const skip = (): SkippedMessage => new SkippedMessage(tooLarge(maxMessageBytes), events);
    try {
      for await (const line of readLines(stdout, maxMessageBytes, skip))
        if (line !== undefined) await events.receive(line);
    } catch {
      // The pipe broke, and the exit will say why.
    }
  }
}
