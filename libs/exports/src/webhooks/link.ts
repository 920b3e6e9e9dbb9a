import type { Notice } from './notice.js';

export interface ConsoleAddress {
  readonly apiUrl: string;
  readonly slug: string;
}

function pathOf({ type, data }: Notice): string[] {
  switch (type) {
    case 'approval.requested':
    case 'approval.voted':
    case 'approval.expired':
      return ['approvals', data.approvalId];
    case 'threat.alert':
      return ['audit', 'calls', data.callId];
    case 'tool.changed':
    case 'server.certificate_expiring':
      return ['servers', data.server];
    case 'connector.disconnected':
      return ['connectors', data.connector];
    case 'siem.failing':
      return ['audit', 'siem', data.destinationId];
    case 'audit.broken':
      return ['audit', 'verifications'];
    case 'webhook.summary':
      return ['audit'];
    case 'webhook.test':
      return ['webhooks', data.webhookId];
  }
}

/** The console's page for it. It holds no credential, so whoever follows it signs in. */
export function linkTo({ apiUrl, slug }: ConsoleAddress, notice: Notice): string {
  return `${apiUrl}/console/${[slug, ...pathOf(notice)].map(encodeURIComponent).join('/')}`;
}
