import { z } from 'zod';
import { MEMBER_ROLES, type Member } from '#libs/database';
import { IssuedKey } from '../api-keys/api-keys.schemas.js';
import { email, labels, timestamp } from '../http/fields.js';
import { pick } from '../http/views.js';

const role = z.enum(MEMBER_ROLES);

export const AddMember = z.strictObject({ email, role, groups: labels.default([]) });
export type AddMember = z.infer<typeof AddMember>;

export const EditMember = z.strictObject({ role, groups: labels }).partial();
export type EditMember = z.infer<typeof EditMember>;

export const MemberView = z.object({
  id: z.uuid(),
  email: z.string(),
  role,
  groups: z.array(z.string()),
  loginGroups: z.array(z.string()).describe("The approver groups that the company's provider adds"),
  personId: z.uuid().nullable().describe('Set by their first company login'),
  managed: z.boolean().describe("Their role follows their groups at the company's provider"),
  createdAt: timestamp,
});
export type MemberView = z.infer<typeof MemberView>;

export const NewMember = MemberView.extend(IssuedKey.shape);
export type NewMember = z.infer<typeof NewMember>;

export const memberView = (row: Member): MemberView => pick(MemberView, row);
