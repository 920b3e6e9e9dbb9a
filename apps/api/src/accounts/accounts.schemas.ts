import { z } from 'zod';
import { timestamp } from '../http/fields.js';
import { ById } from '../http/paging.js';

export const AccountsQuery = ById.extend({
  server: z
    .string()
    .regex(/^[\w-]{1,40}$/, "must be a server's name")
    .optional(),
  caller: z.uuid().optional(),
});
export type AccountsQuery = z.infer<typeof AccountsQuery>;

export const AccountView = z.object({
  id: z.uuid(),
  server: z.string(),
  caller: z
    .object({ id: z.uuid(), kind: z.enum(['person', 'agent']), name: z.string() })
    .describe('Whose calls use it'),
  linkedBy: z.object({ id: z.uuid(), name: z.string(), email: z.string().nullable() }),
  status: z.enum(['linked', 'expired']).describe('An expired one must be linked again'),
  createdAt: timestamp,
});
export type AccountView = z.infer<typeof AccountView>;
