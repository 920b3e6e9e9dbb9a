import type { z } from 'zod';

/** Why a pack is not intact. */
export class PackFault extends Error {
  constructor(
    reason: string,
    /** The first record that cannot be relied on, if the fault is in the chain. */
    readonly seq?: number,
  ) {
    super(reason);
  }
}

/** No message repeats the pack's own text, which anyone may have written. */
export function parseAs<T>(
  schema: z.ZodType<T>,
  text: Buffer | string,
  what: string,
  seq?: number,
): T {
  try {
    return schema.parse(JSON.parse(text.toString()));
  } catch {
    throw new PackFault(`${what} is malformed`, seq);
  }
}
