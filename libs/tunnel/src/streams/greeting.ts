import { z } from 'zod';

/** On the request that opens a socket. Its value is a `Greeting` in JSON. */
export const GREETING_HEADER = 'gatehouse-connector';
/** Load balancers take headers of 8 KiB. */
export const GREETING_BYTES = 7000;
export const MAX_ORIGINS = 100;

/** What a connector says of itself, for the console. It grants nothing. */
export const Greeting = z.object({
  /** The same for each socket of one process. */
  instance: z.string().max(100),
  version: z.string().max(100),
  origins: z.array(z.string().max(300)).max(MAX_ORIGINS),
});
export type Greeting = z.infer<typeof Greeting>;
