import { BroadcastChannel } from 'node:worker_threads';

/** Bytes between the parts of an installation. One sender's messages keep their order, but any may be lost. Nothing rejects. */
export interface Bus {
  /** If the bus is down, the subscription begins when it is back. */
  subscribe(topic: string, onMessage: (message: Buffer) => void): Promise<void>;
  unsubscribe(topic: string): void;
  /** False if it failed, or if nobody is subscribed. */
  publish(topic: string, message: Buffer): Promise<boolean>;
  close(): Promise<void>;
}

/** Between the threads of one process, as in `gatehouse start` without Redis. */
export class ThreadBus implements Bus {
  private readonly channel = new BroadcastChannel('gatehouse:bus');
  private readonly handlers = new Map<string, (message: Buffer) => void>();
  private isClosed = false;

  constructor() {
    this.channel.onmessage = (event) => {
      const [topic, bytes] = (event as { data: [string, Uint8Array] }).data;
      this.handlers.get(topic)?.(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
    };
    this.channel.unref();
  }

  subscribe(topic: string, onMessage: (message: Buffer) => void): Promise<void> {
    this.handlers.set(topic, onMessage);
    return Promise.resolve();
  }

  unsubscribe(topic: string): void {
    this.handlers.delete(topic);
  }

  publish(topic: string, message: Buffer): Promise<boolean> {
    // A small buffer is a slice of a pool, all of which would be copied.
    if (!this.isClosed) this.channel.postMessage([topic, new Uint8Array(message)]);
    return Promise.resolve(!this.isClosed);
  }

  close(): Promise<void> {
    this.isClosed = true;
    this.channel.close();
    return Promise.resolve();
  }
}
