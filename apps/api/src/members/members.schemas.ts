import { z } from 'zod';
import { MEMBER_ROLES, type Member } from '#libs/database';
import { issuedKeySchema } from '../api-keys/api-keys.schemas.js';
import { email, labels, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

const role = z.enum(MEMBER_ROLES);

export const addMemberSchema = z.strictObject({ email, role, groups: labels.default([]) });
export const editMemberSchema = z.strictObject({ role, groups: labels }).partial();

export const memberSchema = z.object({
  id: z.uuid(),
  email: z.string(),
  role,
  groups: z.array(z.string()),
  loginGroups: z.array(z.string()).describe("The approver groups that the company's provider adds"),
  personId: z.uuid().nullable().describe('Set by their first company login'),
  managed: z.boolean().describe("Their role follows their groups at the company's provider"),
  createdAt: timestamp,
});
export const newMemberSchema = memberSchema.extend(issuedKeySchema.shape);

export type AddMember = z.output<typeof addMemberSchema>;
export type EditMember = z.output<typeof editMemberSchema>;
export type MemberView = z.infer<typeof memberSchema>;
export type NewMember = z.infer<typeof newMemberSchema>;

export const memberView = (row: Member): MemberView => pick(memberSchema, row);
