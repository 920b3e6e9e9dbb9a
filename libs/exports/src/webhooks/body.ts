import type { WebhookFormat } from '#libs/database';
import { linkTo, type ConsoleAddress } from './link.js';
import type { Notice } from './notice.js';
import { slackMessage } from './slack.js';

export function bodyOf(format: WebhookFormat, site: ConsoleAddress, notice: Notice): string {
  const url = linkTo(site, notice);
  return JSON.stringify(
    format === 'slack'
      ? slackMessage(notice, site.slug, url)
      : { ...notice, data: { tenant: site.slug, ...notice.data, url } },
  );
}
