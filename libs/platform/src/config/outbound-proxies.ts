import { unescape } from 'node:querystring';
import { entriesOf, parseHostPattern, type HostPattern } from './host-list.js';
import { withoutBrackets } from './hosts.js';
import { StartupError } from './startup-error.js';

type Environment = Readonly<Record<string, unknown>>;

export interface OutboundProxy {
  /** Messages name it by this, since tenants read them. */
  readonly variable: string;
  readonly host: string;
  readonly port: number;
  readonly secure: boolean;
  /** The value of `Proxy-Authorization`. */
  readonly authorization?: string;
}

export interface OutboundProxies {
  readonly http?: OutboundProxy;
  readonly https?: OutboundProxy;
  /** The hosts that are reached without a proxy. */
  readonly direct: readonly HostPattern[];
  /** The names that the egress guard leaves to the proxy. */
  readonly resolves: readonly HostPattern[];
  /** Whether it also leaves it every name that cannot be found here. */
  readonly resolvesUnknown: boolean;
}

const RESOLVES = 'GATEHOUSE_EGRESS_PROXY_RESOLVES';
/** A proxy's loopback is another machine's, so these are direct unless `NO_PROXY` has Chromium's word for it. */
const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];
const PROXY_LOOPBACK = '<-loopback>';

function valueOf(environment: Environment, name: string): string {
  const value = environment[name];
  return typeof value === 'string' ? value.trim() : '';
}

/** The lower-case name wins, as in curl. */
const spellingOf = (environment: Environment, name: string): string =>
  valueOf(environment, name.toLowerCase()) ? name.toLowerCase() : name;

const noProxyEntries = (environment: Environment): string[] =>
  entriesOf(valueOf(environment, spellingOf(environment, 'NO_PROXY')));

function proxyIn(environment: Environment, name: string): OutboundProxy | undefined {
  const variable = spellingOf(environment, name);
  const text = valueOf(environment, variable);
  if (!text) return undefined;
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url && !/^https?:$/.test(url.protocol))
    throw new StartupError(`${variable} must name an http:// or https:// proxy, not a SOCKS one.`);
  // An unencoded / ? or # in a password would make the user's name the host.
  if (!url || url.pathname + url.search + url.hash !== '/')
    throw new StartupError(
      `${variable} must be an address such as http://user:password@proxy.example.com:3128, with the user and password percent-encoded.`,
    );
  const secure = url.protocol === 'https:';
  const credentials = Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`);
  return {
    variable,
    host: withoutBrackets(url.hostname),
    port: Number(url.port) || (secure ? 443 : 80),
    secure,
    authorization: credentials.length > 1 ? `Basic ${credentials.toString('base64')}` : undefined,
  };
}

function namePattern(entry: string): HostPattern {
  const pattern = parseHostPattern(entry);
  if (pattern?.domain) return pattern;
  throw new StartupError(
    `${RESOLVES} must be domains separated by commas, such as example.com,example.org:443, or *.`,
  );
}

/** Nothing if no proxy is set. Throws `StartupError`, which never holds a variable's value. */
export function readProxies(environment: Environment): OutboundProxies | undefined {
  const [http, https] = [proxyIn(environment, 'HTTP_PROXY'), proxyIn(environment, 'HTTPS_PROXY')];
  if (!http && !https) return undefined;
  const direct = noProxyEntries(environment);
  if (!direct.includes(PROXY_LOOPBACK)) direct.push(...LOOPBACK);
  const names = entriesOf(valueOf(environment, RESOLVES));
  return {
    http,
    https,
    direct: direct.flatMap((entry) => parseHostPattern(entry) ?? []),
    resolves: names.filter((entry) => entry !== '*').map(namePattern),
    resolvesUnknown: names.includes('*'),
  };
}

/** Other programs share these variables, so an entry that is meant for one of them is no error. */
export function aboutProxies(environment: Environment): [what: string, remedy: string][] {
  const isSet = (name: string): boolean =>
    valueOf(environment, spellingOf(environment, name)) !== '';
  const warnings: [string, string][] = [];
  if (!isSet('HTTPS_PROXY') && (isSet('HTTP_PROXY') || isSet('ALL_PROXY')))
    warnings.push([
      'HTTPS_PROXY is not set, so https goes out without a proxy.',
      'Set it: neither HTTP_PROXY nor ALL_PROXY stands in for it.',
    ]);
  if (!isSet('HTTPS_PROXY') && !isSet('HTTP_PROXY')) return warnings;

  for (const name of ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY']) {
    const [upper, lower] = [valueOf(environment, name), valueOf(environment, name.toLowerCase())];
    if (upper && lower && upper !== lower)
      warnings.push([
        `${name} is ignored, as ${name.toLowerCase()} differs.`,
        'Make them the same.',
      ]);
  }
  for (const [index, entry] of noProxyEntries(environment).entries())
    if (entry !== PROXY_LOOPBACK && !parseHostPattern(entry))
      warnings.push([
        `Entry ${index + 1} of ${spellingOf(environment, 'NO_PROXY')} is ignored.`,
        'Write a domain, an address or a CIDR range, such as example.com:8443 or 10.0.0.0/8.',
      ]);
  if (entriesOf(valueOf(environment, RESOLVES)).includes('*'))
    warnings.push([
      `With * in ${RESOLVES}, a tenant's name can lead to any address that the proxy allows.`,
      'Make sure that the proxy refuses private addresses, or list the domains.',
    ]);
  return warnings;
}
