import type { SiemDestination, SiemFormat } from '#libs/database';
import { formatOfUrl, openSiemEndpoint, PROTOCOLS, type SiemEndpoint } from '#libs/exports/siem';
import type { Keyring } from '#libs/keyring';
import { invalidField } from '../http/problem.js';
import { retarget } from '../servers/retarget.js';
import type { EditDestination } from './siem.schemas.js';

/** The Bulk API refuses every batch of ndjson, and says only HTTP 400. */
export function defaultFormat(url: string): SiemFormat {
  if (formatOfUrl(url) !== 'elastic_bulk') return 'ndjson';
  throw invalidField(
    'format',
    'must be given for a URL that ends in /_bulk: Elasticsearch and OpenSearch need elastic_bulk, and refuse the default, ndjson',
  );
}

export function requireUsable(format: SiemFormat, { url, oauth }: SiemEndpoint): void {
  const problem = PROTOCOLS[format].urlProblem?.(new URL(url));
  if (problem) throw invalidField('url', problem);
  if (format === 'sentinel' && !oauth)
    throw invalidField('oauth', 'is needed for the format sentinel, and again for another origin');
  if (format !== 'sentinel' && oauth)
    throw invalidField('oauth', 'is only for the format sentinel');
}

function editedOauth(
  stored: SiemEndpoint['oauth'],
  given: EditDestination['oauth'],
): SiemEndpoint['oauth'] {
  if (!given) return stored;
  const { tokenUrl = stored?.tokenUrl, clientId = stored?.clientId, clientSecret } = given;
  if (!tokenUrl || !clientId) throw invalidField('oauth', 'needs tokenUrl and clientId too');
  return { tokenUrl, clientId, clientSecret };
}

/** The endpoint after an edit, if it changes. As with a server, stored credentials do not follow to another origin. */
export function editedEndpoint(
  keyring: Keyring,
  row: SiemDestination,
  { url, headers, oauth, format = row.format }: EditDestination,
): { endpoint?: SiemEndpoint; warnings: string[] } {
  if (!url && !headers && !oauth && format === row.format) return { warnings: [] };
  // A whole new one does not open the old, so that a damaged one can be replaced.
  const isWhole = url && headers && (format !== 'sentinel' || (oauth?.tokenUrl && oauth.clientId));
  const stored: SiemEndpoint = isWhole ? { url, headers } : openSiemEndpoint(keyring, row);
  const { target, warnings } = retarget(stored, { url, headers });
  if (!('url' in target)) return { warnings };
  const keepsOauth = format === 'sentinel' && new URL(target.url).origin === row.origin;
  const endpoint = {
    url: target.url,
    headers: target.headers,
    oauth: editedOauth(keepsOauth ? stored.oauth : undefined, oauth),
  };
  requireUsable(format, endpoint);
  return { endpoint, warnings };
}
