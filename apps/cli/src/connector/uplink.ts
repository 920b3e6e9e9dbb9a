import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { WebSocket } from 'ws';
import { describeError } from '#libs/platform/log';
import { linkOver, RESET, TOKEN_REVOKED, type Link, type Stream } from '#libs/tunnel/streams';
import { caAdvice } from '../terminal/ca-advice.js';
import { Failure } from '../terminal/exit.js';
import { dial, type Destination } from './dial.js';

const FIRST_RETRY_MS = 100;
/** Less than a call waits for a connector, so the first call at a restarted proxy finds it. */
const LONGEST_RETRY_MS = 2000;
/** A socket that lasted this long was no failure, so the next is opened at once. */
const STEADY_MS = 5000;

/** Keeps a socket open to Gatehouse, and hands on the streams that it offers. */
export class Uplink {
  /** More than one while a proxy that is stopping finishes its calls. */
  private readonly links = new Map<Link, Promise<unknown>>();
  private isStopping = false;

  constructor(
    private readonly destination: Destination,
    private readonly onOffer: (stream: Stream, offer: Buffer) => void,
    private readonly say: (text: string) => void,
  ) {}

  /** Reconnects until it is stopped. Rejects with a `Failure` when that cannot help. */
  async run(): Promise<void> {
    let lastTrouble: string | undefined;
    for (let failures = 0; !this.isStopping; failures++) {
      const began = performance.now();
      let trouble: string;
      try {
        trouble = await dial(this.destination, (socket) => this.use(socket));
        lastTrouble = undefined;
        if (performance.now() - began > STEADY_MS) failures = 0;
      } catch (error) {
        if (error instanceof Failure) throw error;
        trouble = `Cannot connect to ${this.destination.url.origin}: ${describeError(error)}`;
        const advice = caAdvice(error);
        if (advice) trouble += `. ${advice}`;
      }
      if (this.isStopping) return;
      if (trouble !== lastTrouble) this.say(`${trouble}. Trying again.`);
      lastTrouble = trouble;
      // At random, so that the connectors of a proxy that failed do not all come back together.
      const longest = Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS);
      await sleep(longest * (0.5 + Math.random() / 2));
    }
  }

  /** Takes no more streams, and resolves when those that it has are done, or were cut at the deadline. */
  async stop(withinMs: number): Promise<void> {
    this.isStopping = true;
    for (const link of this.links.keys()) {
      link.drain();
      link.closeWhenIdle();
    }
    const deadline = setTimeout(() => {
      this.say(`Requests were still running after ${withinMs / 1000} s, and were cut short.`);
      for (const link of this.links.keys()) link.close();
    }, withinMs);
    await Promise.all(this.links.values());
    clearTimeout(deadline);
  }

  /** Resolves, with the reason, when another socket is needed. */
  private use(socket: WebSocket): Promise<string> {
    const link = linkOver(socket, {
      onOffer: (stream, offer) =>
        this.isStopping ? stream.reset(RESET.draining) : this.onOffer(stream, offer),
    });
    this.links.set(
      link,
      once(socket, 'close').catch(() => undefined),
    );
    const { url, greeting } = this.destination;
    if (this.isStopping) link.close();
    else this.say(`The connector is connected to ${url.href} as instance ${greeting.instance}`);
    return new Promise((resolve, reject) => {
      let fault: string | undefined;
      link
        .once('draining', () => resolve('The proxy is stopping'))
        .once('close', (cause) => (fault = cause));
      socket.once('close', (code) => {
        this.links.delete(link);
        if (code === TOKEN_REVOKED)
          reject(
            new Failure(
              'credential',
              'The token in GATEHOUSE_CONNECTOR_TOKEN was revoked or replaced. Start the connector with a new one.',
            ),
          );
        else resolve(`The socket has closed${fault ? `: ${fault}` : ''}`);
      });
    });
  }
}
