import type { NoticeType, WebhookFormat } from '#libs/database';

const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;

/** Webhooks */
export const WEBHOOK_LIMITS = {
  /** Webhooks of a tenant */
  webhooksPerTenant: 10,
  /** Pending deliveries of one type, for each webhook */
  waitingPerType: 500,
  /** The wait for the receiver's answer */
  timeoutMs: 15 * SECOND,
  /** The longest pause that a `Retry-After` header can ask for */
  retryAfterMs: 10 * MINUTE,
  /** Finished deliveries in a webhook's log */
  logEntries: 1000,
  /** How long the log keeps them */
  logAgeMs: 7 * 24 * HOUR,
} as const;

/** About a day in all. The first are short, since a call may be waiting for its approver. */
export const RETRY_DELAYS_MS = [
  2 * SECOND,
  10 * SECOND,
  MINUTE,
  5 * MINUTE,
  30 * MINUTE,
  2 * HOUR,
  6 * HOUR,
  15 * HOUR,
];

/** Slack takes about one message a second. */
export const GAP_MS: Record<WebhookFormat, number> = { standard: 0, slack: SECOND };

/** Each type has an allowance of its own, so that a flood of one takes nothing from another. */
export function allowedPerMinute(format: WebhookFormat, type: NoticeType): number {
  if (type === 'webhook.test') return 10;
  if (type === 'audit.broken') return 5;
  if (format === 'standard') return 300;
  return type.startsWith('approval.') ? 30 : 5;
}
