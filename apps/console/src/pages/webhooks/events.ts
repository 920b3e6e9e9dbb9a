import type { Item } from '#libs/api-client';

export type Webhook = Item<'GET /webhooks'>;

export const EVENTS: Readonly<Record<Webhook['events'][number], string>> = {
  'approval.requested': 'A call starts to wait for approval',
  'approval.voted': 'A member votes',
  'approval.expired': 'An approval runs out unused',
  'threat.alert': "A call's threat score raises an alert",
  'tool.changed': "A server's tools or instructions change",
  'server.certificate_expiring': "A server's CA or client certificate is about to expire",
  'connector.disconnected': "A connector's last instance goes away",
  'siem.failing': 'A SIEM rejects events, or keeps failing',
  'audit.broken': 'The audit chain fails a check',
};

export const ALL_EVENTS = Object.keys(EVENTS) as Webhook['events'];

export const FORMATS: Readonly<Record<Webhook['format'], string>> = {
  standard: 'Standard',
  slack: 'Slack',
};

export const nameOf = ({ description, origin }: Webhook): string => description ?? origin;
