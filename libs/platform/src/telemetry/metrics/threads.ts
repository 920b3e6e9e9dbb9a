import { once } from 'node:events';
import { MessageChannel, type MessagePort } from 'node:worker_threads';
import type { Monitor } from '../monitor.js';
import { sharedRead } from './shared-read.js';

/** One for each question, so that an answer needs no id. */
export type MonitorPorts = Record<keyof Monitor, MessagePort>;

/** Longer than the other thread itself waits for the database. */
const TIMEOUT_MS = 4500;

/** Returns the ports to transfer to the thread that serves the metrics. */
export function offerMonitor(monitor: Monitor): MonitorPorts {
  const answering = (question: keyof Monitor): MessagePort => {
    const { port1: own, port2: other } = new MessageChannel();
    own.on('message', () => {
      monitor[question]().then(
        (answer) => own.postMessage(answer),
        () => own.postMessage(undefined),
      );
    });
    return other;
  };
  return { metrics: answering('metrics'), unavailable: answering('unavailable') };
}

/** A busy thread's metrics are left out, and do not keep the others back. */
export function remoteMonitor(ports: MonitorPorts): Monitor {
  const asking = <T>(port: MessagePort): (() => Promise<T | undefined>) =>
    sharedRead(async () => {
      port.postMessage(undefined);
      return ((await once(port, 'message')) as [T | undefined])[0];
    }, TIMEOUT_MS);
  const metrics = asking<string>(ports.metrics);
  const unavailable = asking<string[]>(ports.unavailable);
  return {
    metrics: async () => (await metrics()) ?? '',
    unavailable: async () => (await unavailable()) ?? ['api', 'worker'],
  };
}
