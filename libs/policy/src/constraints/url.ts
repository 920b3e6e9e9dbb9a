import { z } from 'zod';
import { listed, listOf, textCheck } from './check.js';
import { isHostPattern, isPlainHost, matchesHost } from './host.js';

const MAX_LENGTH = 8192;
const HOST_HELP =
  'must be a host in ASCII, such as example.com, *.example.com or example.com:8443, without a scheme or path';
const SCHEME_HELP = 'must be a scheme in lower case, such as https, without ://';
const DEFAULT_PORTS = new Map(Object.entries({ http: 80, https: 443, ws: 80, wss: 443, ftp: 21 }));

function splitPort(authority: string): { host: string; port: number | undefined } {
  const port = /:(\d{1,5})$/.exec(authority);
  return { host: authority.slice(0, port?.index), port: port ? Number(port[1]) : undefined };
}

const hostEntry = z.string(HOST_HELP).refine((text) => {
  const { host, port = 1 } = splitPort(text);
  return isHostPattern(host) && port >= 1 && port <= 65_535;
}, HOST_HELP);

export const urlSchema = z
  .strictObject({
    hosts: listOf(hostEntry).describe('The allowed hosts, such as `*.example.com`.'),
    schemes: listOf(z.string(SCHEME_HELP).regex(/^[a-z][a-z\d+.-]*$/, SCHEME_HELP))
      .optional()
      .describe('The allowed schemes; by default http and https.'),
  })
  .transform(({ hosts, schemes = ['http', 'https'] }) => {
    const allowed = hosts.map(splitPort);
    return textCheck(MAX_LENGTH, (text) => {
      if (/[\s\\\p{Cc}]/u.test(text)) {
        return 'must not contain spaces, backslashes or control characters';
      }
      const [, written = '', authority, rest = ''] =
        /^([a-z][a-z\d+.-]*):\/\/([^/?#]*)([^/]*)/i.exec(text) ?? [];
      const scheme = written.toLowerCase();
      if (authority === undefined || !schemes.includes(scheme)) {
        return `must be an absolute URL with the scheme ${listed(schemes)}`;
      }
      // Some parsers read up to the first slash, and so take `a#@b` for a user at b.
      if ((authority + rest).includes('@')) return 'must not contain a user name or password';
      if (!URL.canParse(text)) return 'must be a valid URL';

      const host = new URL(text).hostname.toLowerCase();
      const spelled = splitPort(authority);
      if (
        /\P{ASCII}/u.test(authority) ||
        spelled.host.toLowerCase() !== host ||
        !isPlainHost(host)
      ) {
        return 'must spell its host plainly, in ASCII';
      }
      const port = spelled.port ?? DEFAULT_PORTS.get(scheme);
      const isAllowed = allowed.some(
        (entry) => matchesHost(entry.host, host) && (entry.port ?? port) === port,
      );
      return isAllowed ? undefined : `must be on ${listed(hosts)}`;
    });
  });
