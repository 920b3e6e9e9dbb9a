import { z } from 'zod';
import type { PolicyVersion } from '#libs/database';
import { timestamp } from '../http/fields.js';

export const saveOptionsSchema = z.strictObject({
  dryRun: z.stringbool().default(false).describe('Check the document, and save nothing'),
});

export const savedPolicySchema = z.object({
  saved: z.boolean().describe('False for a dry run'),
  version: z.int().describe('The version that is now in force'),
  warnings: z.array(z.string()),
});

export const rollbackSchema = z.strictObject({
  version: z.int().min(1).describe('The version to bring back'),
});

export const diffOptionsSchema = z.strictObject({
  from: z.coerce.number().int().min(1).optional().describe('By default, the version before'),
});

export const diffSchema = z.object({
  from: z.int(),
  to: z.int(),
  diff: z.string().describe('A unified diff of the texts; empty if they are the same'),
});

const heading = z.object({ version: z.int(), author: z.uuid(), createdAt: timestamp });

export const versionSchema = heading.extend({
  authorEmail: z.string().optional().describe('While the author is a member; not for a deployer'),
});

export const policySchema = heading.extend({
  source: z.string().describe('As it was written'),
  document: z.looseObject({}),
});

export type SaveOptions = z.output<typeof saveOptionsSchema>;
export type SavedPolicy = z.infer<typeof savedPolicySchema>;
export type Rollback = z.output<typeof rollbackSchema>;
export type DiffOptions = z.output<typeof diffOptionsSchema>;
export type DiffView = z.infer<typeof diffSchema>;
export type VersionView = z.infer<typeof versionSchema>;
export type PolicyView = z.infer<typeof policySchema>;

export function versionView({ version, authorId, createdAt }: PolicyVersion): VersionView {
  return { version, author: authorId, createdAt: createdAt.toISOString() };
}

export function policyView(row: PolicyVersion): PolicyView {
  const document = JSON.parse(row.document) as PolicyView['document'];
  return { ...versionView(row), source: row.source, document };
}
