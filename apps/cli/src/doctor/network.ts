import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { OutboundProxy, Settings } from '#libs/platform/config';
import { endpointOf, openTunnel, ProxyFailure, wantsCredentials } from '#libs/platform/egress';
import { counted } from '../terminal/text.js';
import { failed, ok, warning, type Finding } from './finding.js';

const PROXY = 'outbound proxy';
const AUTHORITIES = 'extra CAs';
/** What a web server says to CONNECT. */
const NO_PROXY_STATUSES = [400, 404, 405, 501];

export async function checkProxies(settings: Settings): Promise<Finding[]> {
  const { https, http } = settings.outboundProxies ?? {};
  return Promise.all(
    [https, http].flatMap((proxy) => (proxy && 'host' in proxy ? [probe(proxy, settings)] : [])),
  );
}

/** It asks for a tunnel to a host of the operator's own, and sends nothing through it. */
async function probe(proxy: OutboundProxy, { local, apiUrl }: Settings): Promise<Finding> {
  const { host, port } = local ? proxy : endpointOf(new URL(apiUrl));
  const name = `The proxy in ${proxy.variable}, at port ${proxy.port} of ${proxy.host},`;
  try {
    (await openTunnel(proxy, host, port)).destroy();
    return ok(PROXY, `${name} opens tunnels.`);
  } catch (error) {
    if (!(error instanceof ProxyFailure)) throw error;
    const { status, message } = error;
    const said = `${message.replace(/^the/, 'The')}.`;
    if (wantsCredentials(status)) {
      const fix = `Put a user and a password in ${proxy.variable}, percent-encoded. Only Basic authentication is spoken.`;
      return failed(PROXY, said, fix);
    }
    const fix = `Check the scheme, host and port in ${proxy.variable}, and that the proxy is running.`;
    if (status === undefined) return failed(PROXY, said, fix);
    if (status < 400 || NO_PROXY_STATUSES.includes(status))
      return failed(PROXY, `${name} answered HTTP ${status}, as no proxy would.`, fix);
    // A proxy may well refuse this one host, and do so before it looks at credentials.
    return ok(
      PROXY,
      `${name} answers. It opened no tunnel to ${host} (HTTP ${status}), so its rules and any password are untested.`,
    );
  }
}

/** Node only warns about such a file, and goes on without what it could not read. */
export async function checkAuthorities(file: string | undefined): Promise<Finding[]> {
  if (!file) return [];
  const wrong = (what: string, fix: string): Finding[] => [
    failed(AUTHORITIES, `The file in NODE_EXTRA_CA_CERTS ${what}.`, fix),
  ];
  let text: string;
  try {
    text = await readFile(file, 'utf8');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return wrong(`cannot be read (${code})`, 'Name one PEM file that this user may read.');
  }
  // OpenSSL skips a BOM at the start, and otherwise sees the marker only on a line of its own.
  const blocks = text.replace(/^\uFEFF/, '').split(/(?=-----BEGIN CERTIFICATE-----)/);
  const certificates: X509Certificate[] = [];
  for (const [index, block] of blocks.entries()) {
    if (!block.startsWith('-----BEGIN CERTIFICATE-----')) continue;
    const certificate = (blocks[index - 1] ?? '\n').endsWith('\n') && parsed(block);
    if (!certificate)
      return wrong(
        `is damaged at certificate ${certificates.length + 1}`,
        'Export it again. Its BEGIN and END lines must each stand alone, with no indent.',
      );
    certificates.push(certificate);
  }
  if (certificates.length === 0)
    return wrong(
      'holds no certificate in PEM',
      'Save it as UTF-8, or convert it from DER: openssl x509 -inform der -in FILE -out ca.pem',
    );
  if (certificates.every(({ validTo }) => Date.parse(validTo) < Date.now()))
    return [
      warning(
        AUTHORITIES,
        'Every certificate in NODE_EXTRA_CA_CERTS has expired.',
        'Get the current ones.',
      ),
    ];
  return [
    ok(AUTHORITIES, `NODE_EXTRA_CA_CERTS adds ${counted(certificates.length, 'certificate')}.`),
  ];
}

function parsed(block: string): X509Certificate | undefined {
  try {
    return new X509Certificate(block);
  } catch {
    return undefined;
  }
}
