import { unescape } from 'node:querystring';
import { entriesOf, parseHostPattern, type HostPattern } from './host-list.js';
import { isLoopback, withoutBrackets } from './hosts.js';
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
  /** The hosts that are reached without it. */
  readonly direct: readonly HostPattern[];
}

/** The value may be meant for other programs, so it stops only what would have to go that way. */
interface UnusableProxy extends Pick<OutboundProxy, 'variable' | 'direct'> {
  /** It never holds the value. */
  readonly fault: string;
}

export interface OutboundProxies {
  readonly http?: OutboundProxy | UnusableProxy;
  readonly https?: OutboundProxy | UnusableProxy;
  /** The names that the egress guard leaves to the proxy. */
  readonly resolves: readonly HostPattern[];
  /** Whether it also leaves it every name that cannot be found here. */
  readonly resolvesUnknown: boolean;
}

const RESOLVES = 'GATEHOUSE_EGRESS_PROXY_RESOLVES';
/** To a proxy on another machine, these would mean its own. */
const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

function valueOf(environment: Environment, name: string): string {
  const value = environment[name];
  return typeof value === 'string' ? value.trim() : '';
}

/** The lower-case name wins, as in curl. */
const spellingOf = (environment: Environment, name: string): string =>
  valueOf(environment, name.toLowerCase()) ? name.toLowerCase() : name;

const noProxyEntries = (environment: Environment): string[] =>
  entriesOf(valueOf(environment, spellingOf(environment, 'NO_PROXY')));

const patternsOf = (entries: readonly string[]): HostPattern[] =>
  entries.flatMap((entry) => parseHostPattern(entry) ?? []);

function proxyIn(environment: Environment, name: string): OutboundProxies['http'] {
  const variable = spellingOf(environment, name);
  const text = valueOf(environment, variable);
  const listed = noProxyEntries(environment);
  if (!text || listed.includes('*')) return undefined;
  const direct = patternsOf([...listed, ...LOOPBACK]);
  const unusable = (must: string): UnusableProxy => ({
    variable,
    direct,
    fault: `${variable} must ${must}`,
  });
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url && !/^https?:$/.test(url.protocol))
    return unusable('name an http:// or https:// proxy, not a SOCKS one');
  // An unencoded / ? or # in a password would make the user's name the host.
  if (!url || url.pathname + url.search + url.hash !== '/')
    return unusable(
      'be an address such as http://user:password@proxy.example.com:3128, with the user and password percent-encoded',
    );
  const secure = url.protocol === 'https:';
  const credentials = Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`);
  return {
    variable,
    host: withoutBrackets(url.hostname),
    port: Number(url.port) || (secure ? 443 : 80),
    secure,
    authorization: credentials.length > 1 ? `Basic ${credentials.toString('base64')}` : undefined,
    direct: isLoopback(url.hostname) ? patternsOf(listed) : direct,
  };
}

function namePattern(entry: string): HostPattern {
  const pattern = parseHostPattern(entry);
  if (pattern?.domain) return pattern;
  throw new StartupError(
    `${RESOLVES} must be domains separated by commas, such as example.com,example.org:443, or *.`,
  );
}

/** Nothing if no connection would use a proxy. Throws `StartupError`, which never holds a variable's value. */
export function readProxies(environment: Environment): OutboundProxies | undefined {
  const [http, https] = [proxyIn(environment, 'HTTP_PROXY'), proxyIn(environment, 'HTTPS_PROXY')];
  if (!http && !https) return undefined;
  const names = entriesOf(valueOf(environment, RESOLVES));
  return {
    http,
    https,
    resolves: names.filter((entry) => entry !== '*').map(namePattern),
    resolvesUnknown: names.includes('*'),
  };
}

/** For a service, which would otherwise start and then fail at each connection. */
export function requireUsableProxies(proxies: OutboundProxies | undefined): void {
  for (const proxy of [proxies?.https, proxies?.http])
    if (proxy && 'fault' in proxy)
      throw new StartupError(
        `${proxy.fault}. If it is for other programs, unset it for Gatehouse.`,
      );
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
    if (!parseHostPattern(entry))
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
