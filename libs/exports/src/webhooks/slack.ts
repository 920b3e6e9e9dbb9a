import { clip, type JsonObject } from '#libs/base/json';
import type { Notice } from './notice.js';

type Field = readonly [label: string, value: string | number | null];

/** Gatehouse's own words. Only these go where Slack reads markup, or into a phone's notification. */
const TITLES: Record<Notice['type'], string> = {
  'approval.requested': 'A call is waiting for approval',
  'approval.voted': 'A call was voted on',
  'approval.expired': 'An approval expired',
  'threat.alert': 'A call raised a threat alert',
  'tool.changed': 'A server changed what it offers',
  'server.certificate_expiring': "A server's certificate is about to expire",
  'connector.disconnected': 'A connector is no longer connected',
  'siem.failing': 'Events do not reach a SIEM',
  'audit.broken': 'The audit chain is broken',
  'webhook.summary': 'More happened than was sent',
  'webhook.test': 'This is a test message',
};

/** Escaped, a value still fits Slack's 2,000 characters for a field. */
const VALUE_LENGTH = 350;

const escape = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

/** A dot before a digit starts no top-level domain, so a number is left alone unless it is an IP address. */
const LINKING = /@|[.。．｡](?=[^\s\d\p{P}]|\d+(?:[.。．｡]\d+){2})|:(?=[^\s\d])/gu;

/**
 * Plain text is already no markup. This also keeps a value from posing as further lines, and leaves
 * no address for a client to turn into a link.
 */
function inert(value: string): string {
  const visible = clip(value, VALUE_LENGTH)
    .replace(/\p{White_Space}+/gu, ' ')
    .replace(/\p{C}/gu, '\uFFFD');
  return escape(visible.replace(LINKING, '[$&]'));
}

function fieldsOf({ type, data }: Notice): Field[] {
  const about: Field[] =
    'caller' in data
      ? [
          ['Tool', data.tool],
          ['Caller', data.caller.name],
        ]
      : [];
  switch (type) {
    case 'approval.requested':
      return [
        ...about,
        ['Rules', data.rules.join(', ')],
        ['Expires', data.expiresAt && new Date(data.expiresAt).toUTCString()],
      ];
    case 'approval.voted':
      return [
        ...about,
        ['Vote', data.vote],
        ['By', data.by],
        ['Reason', data.reason],
        ['Status', data.status],
      ];
    case 'threat.alert':
      return [
        ...about,
        ['Decision', data.decision],
        ['Score', data.threatScore],
        ['Found', data.detectors.join(', ')],
      ];
    case 'tool.changed': {
      const named = data.tools.map(({ name, change }) => `${name} (${change})`).join(', ');
      return [
        ['Server', data.server],
        [`Tools (${data.count})`, named],
        ['Instructions', data.instructions ? 'changed' : null],
      ];
    }
    case 'server.certificate_expiring':
      return [
        ['Server', data.server],
        [data.field === 'ca' ? 'CA' : 'Client certificate', data.subject],
        ['Expires', new Date(data.expiresAt).toUTCString()],
      ];
    case 'connector.disconnected':
      return [
        ['Connector', data.connector],
        ['Last seen', data.lastSeenAt && new Date(data.lastSeenAt).toUTCString()],
      ];
    case 'siem.failing':
      return [
        ['Receiver', data.origin],
        ['Affected', data.cause === 'rejected' ? 'single events' : 'all events'],
        ['Reason', data.reason],
      ];
    case 'audit.broken':
      return [
        ['Reason', data.reason],
        ['First bad record', data.firstBadSeq],
      ];
    case 'webhook.summary':
      return Object.entries(data.counts);
    case 'approval.expired':
    case 'webhook.test':
      return about;
  }
}

const plain = (text: string): JsonObject => ({ type: 'plain_text', text, emoji: false });

export function slackMessage(notice: Notice, slug: string, link: string): JsonObject {
  const title = TITLES[notice.type];
  const fields = [['Tenant', slug] as const, ...fieldsOf(notice)]
    .filter(([, value]) => value !== null && value !== '')
    .map(([label, value]) => plain(`${label}: ${inert(String(value))}`));
  return {
    text: `Gatehouse: ${title}`,
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'header', text: plain(title) },
      { type: 'section', fields },
      {
        type: 'section',
        text: { type: 'mrkdwn', verbatim: true, text: `<${escape(link)}|Open in Gatehouse>` },
      },
    ],
  };
}
