import { z } from 'zod';
import { tryParse } from '#libs/base/json';
import { isResetCode } from '../streams/index.js';

/** It holds no credential, as a connector that is never released sees it too. */
export const HttpOffer = z.object({
  kind: z.literal('http'),
  origin: z.string(),
  tlsId: z.string().optional(),
});

/** The acceptance of a connector that has the certificates of that `tlsId`. The request then leaves them out. */
export const HAS_TLS = Buffer.from('tls');

export const RequestHead = z.object({
  method: z.enum(['GET', 'POST', 'DELETE']),
  path: z.string().startsWith('/'),
  headers: z.record(z.string(), z.string()),
  /** Of the body that follows. */
  length: z.int().nonnegative(),
  tls: z
    .object({
      id: z.string(),
      ca: z.string().optional(),
      cert: z.string().optional(),
      key: z.string().optional(),
    })
    .optional(),
});
export type RequestHead = z.infer<typeof RequestHead>;

/** Facts and no words: Gatehouse explains them as it would its own. */
export const RequestError = z.object({
  code: z.string().refine(isResetCode),
  /** With it, the connection had been made, whatever the code seems to say. */
  syscall: z.enum(['read', 'write']).optional(),
  tlsStage: z.enum(['handshake', 'certificate', 'first request']).optional(),
  altNames: z.string().optional(),
});
export type RequestError = z.infer<typeof RequestError>;

export const ResponseHead = z.union([
  z.object({
    status: z.int().min(200).max(999),
    headers: z.record(z.string(), z.union([z.string(), z.array(z.string())])),
  }),
  z.object({ error: RequestError }),
]);

export const writeHead = (head: object): Buffer => Buffer.from(JSON.stringify(head));

export const readHead = <Head>(schema: z.ZodType<Head>, bytes: Buffer): Head | undefined =>
  schema.safeParse(tryParse(bytes.toString())).data;
