export type { AuditEvent } from '#libs/contracts/events';
