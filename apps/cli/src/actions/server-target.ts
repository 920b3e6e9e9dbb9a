import type { Body } from '#libs/api-client';
import { Failure } from '../terminal/exit.js';
import { readSecret } from '../terminal/prompt.js';
import { givesTls, tlsOf, type TlsOptions } from './server-tls.js';

export interface TargetOptions extends TlsOptions {
  /** False for `--no-connector`. */
  readonly connector?: string | false;
  readonly header?: string[];
  readonly headerFrom?: string[];
  readonly bearerFrom?: string;
  readonly env?: string[];
  readonly read?: string[];
  readonly write?: string[];
  readonly home?: 'caller' | 'shared' | 'none';
  readonly network?: boolean;
  readonly host?: string[];
}

type Pair = readonly [name: string, value: string | undefined];

function split(text: string, separator: RegExp): Pair {
  const match = separator.exec(text);
  if (!match) return [text, undefined];
  return [text.slice(0, match.index), text.slice(match.index + match[0].length)];
}

/** The name is not repeated, as someone may have given the secret in its place. */
function variable(name: string | undefined, option: string): string {
  const value = name && process.env[name];
  if (!value)
    throw new Failure('usage', `${option} must name a variable that is set and exported.`);
  return value;
}

async function withSecrets(pairs: readonly Pair[]): Promise<Record<string, string> | undefined> {
  const missing = pairs.filter(([, value]) => value === undefined).map(([name]) => name);
  if (missing.length > 1 && !process.stdin.isTTY)
    throw new Failure(
      'usage',
      `Only one of ${missing.join(', ')} can come from stdin. Put the others in variables.`,
    );
  const values = new Map<string, string>();
  for (const [name, value] of pairs)
    values.set(name, value ?? (await readSecret(`the value of ${name}`)));
  return values.size > 0 ? Object.fromEntries(values) : undefined;
}

function headersOf({ header = [], headerFrom = [], bearerFrom }: TargetOptions): Pair[] {
  const pairs = header.map((text) => split(text, /\s*[:=]\s*/));
  for (const [name, from] of headerFrom.map((text) => split(text, /=/)))
    pairs.push([name, variable(from, '--header-from NAME=VARIABLE')]);
  if (bearerFrom !== undefined)
    pairs.push(['Authorization', `Bearer ${variable(bearerFrom, '--bearer-from')}`]);
  return pairs;
}

const connectorOf = ({ connector }: TargetOptions): string | null | undefined =>
  connector === false ? null : connector;

export interface UrlOptions extends TargetOptions {
  readonly url?: string;
}

export function editsUrl(options: UrlOptions): boolean {
  const { url, connector, header, headerFrom, bearerFrom } = options;
  return (
    (url ?? connector ?? header ?? headerFrom ?? bearerFrom) !== undefined || givesTls(options)
  );
}

/** The headers that are given replace all stored ones. */
export async function urlEditOf(options: UrlOptions): Promise<Body<'PATCH /servers/{name}'>> {
  const headers = await withSecrets(headersOf(options));
  return { url: options.url, connector: connectorOf(options), headers, tls: await tlsOf(options) };
}

/** Where a server is, with the secrets that were kept out of the arguments. */
export async function targetOf(
  [first = '', ...args]: readonly string[],
  options: TargetOptions,
): Promise<Omit<Body<'POST /servers'>, 'name'>> {
  const { env, read, write, home, host, network } = options;
  const headers = headersOf(options);
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(first)) {
    if (args.length > 0 || (env ?? read ?? write ?? home ?? host ?? network))
      throw new Failure(
        'usage',
        'A URL takes no arguments, --env, --read, --write, --home, --host or --network.',
      );
    const tls = await tlsOf(options);
    return {
      url: first,
      connector: connectorOf(options),
      headers: await withSecrets(headers),
      tls,
    };
  }
  if (/^(localhost|[\w-]+(\.[\w-]+)+)(:\d+|\/)|^localhost$/.test(first))
    throw new Failure('usage', 'A URL must start with http:// or https://.');
  if (options.connector !== undefined)
    throw new Failure('usage', 'A connector reaches a URL. It runs no command.');
  if (givesTls(options)) throw new Failure('usage', 'Certificates are for a URL, not a command.');
  if (headers.length > 0) throw new Failure('usage', 'A command takes --env, and no headers.');
  const variables = (env ?? [])
    .map((text) => split(text, /=/))
    .map(([name, value]): Pair => [name, value ?? process.env[name]]);
  return {
    command: first,
    args,
    env: await withSecrets(variables),
    sandbox: { read, write, home, hosts: host, network },
  };
}
