import type { Item } from '#libs/api-client';

export type Member = Item<'GET /members'>;
export type Role = Member['role'];

export const ROLES: Readonly<Record<Role, { label: string; description: string }>> = {
  approver: { label: 'Approver', description: 'Votes on calls that wait for approval.' },
  auditor: {
    label: 'Auditor',
    description: 'Reads all settings and the audit log, verifies it and exports it.',
  },
  deployer: { label: 'Deployer', description: 'Reads and saves the policy.' },
  admin: {
    label: 'Admin',
    description: 'Does everything but change owners, their keys and company login.',
  },
  owner: { label: 'Owner', description: 'Does everything.' },
};

/** Only an owner may add, change or remove an owner, or an owner's key. */
export const mayTouch = (visitor: Member | null, role: Role): boolean =>
  role !== 'owner' || visitor?.role === 'owner';
