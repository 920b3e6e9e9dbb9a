import type { JsonObject } from '#libs/base/json';
import type { EventType } from '#libs/contracts/event-types';

export type { EventType };

export interface AuditEvent {
  readonly type: EventType;
  /** A member's or a caller's id; null for Gatehouse itself, or for someone unknown. */
  readonly actor: string | null;
  /** For a call, its decision. It outlives the detail, so it holds nothing personal. */
  readonly outcome: string;
  /** Its `callId`, `session` and `tool` can be searched for. */
  readonly detail: JsonObject;
}
