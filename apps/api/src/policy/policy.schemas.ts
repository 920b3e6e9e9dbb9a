import { z } from 'zod';
import type { PolicyVersion } from '#libs/database';
import { timestamp } from '../http/fields.js';

export const SaveOptions = z.strictObject({
  dryRun: z.stringbool().default(false).describe('Check the document, and save nothing'),
});
export type SaveOptions = z.infer<typeof SaveOptions>;

export const SavedPolicy = z.object({
  saved: z.boolean().describe('False for a dry run'),
  version: z.int().describe('The version that is now in force'),
  warnings: z.array(z.string()),
});
export type SavedPolicy = z.infer<typeof SavedPolicy>;

export const Rollback = z.strictObject({
  version: z.int().min(1).describe('The version to bring back'),
});
export type Rollback = z.infer<typeof Rollback>;

export const DiffOptions = z.strictObject({
  from: z.coerce.number().int().min(1).optional().describe('By default, the version before'),
});
export type DiffOptions = z.infer<typeof DiffOptions>;

export const DiffView = z.object({
  from: z.int(),
  to: z.int(),
  diff: z.string().describe('A unified diff of the texts; empty if they are the same'),
});
export type DiffView = z.infer<typeof DiffView>;

const heading = z.object({ version: z.int(), author: z.uuid(), createdAt: timestamp });

export const VersionView = heading.extend({
  authorEmail: z.string().optional().describe('While the author is a member; not for a deployer'),
});
export type VersionView = z.infer<typeof VersionView>;

export const PolicyView = heading.extend({
  source: z.string().describe('As it was written'),
  document: z.looseObject({}),
});
export type PolicyView = z.infer<typeof PolicyView>;

export function versionView({ version, authorId, createdAt }: PolicyVersion): VersionView {
  return { version, author: authorId, createdAt: createdAt.toISOString() };
}

export function policyView(row: PolicyVersion): PolicyView {
  const document = JSON.parse(row.document) as PolicyView['document'];
  return { ...versionView(row), source: row.source, document };
}
