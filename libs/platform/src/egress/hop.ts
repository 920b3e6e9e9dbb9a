import type { Readable } from 'node:stream';
import type { Dispatcher } from 'undici';
import type { Signal } from '#libs/base/hot-path';
import type { ServerTls } from './tls-pools.js';

/** One request as it is sent, with its credentials and cookies. A redirect leads to another. */
export interface Hop {
  readonly origin: string;
  readonly path: string;
  readonly method: 'GET' | 'POST' | 'DELETE';
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
  readonly signal?: Signal;
  readonly tls?: ServerTls;
  /** Told false just before it may leave, and true while it waits where an abort still holds it back. */
  readonly noteUnsent?: (isUnsent: boolean) => void;
}

export interface Answer extends Pick<Dispatcher.ResponseData, 'statusCode' | 'headers'> {
  readonly body: Readable & {
    /** Reads and drops up to `limit` bytes, and then ends it. */
    dump(options?: { limit: number; signal?: AbortSignal }): Promise<void>;
  };
}

export type SendHop = (hop: Hop) => Promise<Answer>;
