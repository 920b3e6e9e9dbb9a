import { StartupError } from './startup-error.js';
import { readTlsFiles, TLS_FILES, type TlsFile } from './tls-files.js';

const MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'no-verify'];

/** Other drivers' spellings, in `ssl`. */
const SSL_VALUES = new Map([
  ['true', 'require'],
  ['1', 'require'],
  ['false', 'disable'],
  ['0', 'disable'],
]);

interface Tls {
  readonly mode: string;
  readonly files: Partial<Record<TlsFile, string>>;
}

/** It leaves the text as it is, since the driver has its own way with a password's odd characters. */
function split(url: string): [base: string, pairs: string[]] {
  const at = url.indexOf('?');
  return at < 0 ? [url, []] : [url.slice(0, at), url.slice(at + 1).split('&')];
}

/** What the URL asks for, with libpq's variables in its gaps. */
function requestedTls(url: string, environment: NodeJS.Dict<string>): Tls | undefined {
  const query = Object.fromEntries(new URLSearchParams(split(url)[1].join('&')));
  const { sslmode, ssl = '', sslnegotiation, uselibpqcompat } = query;
  const isImplied = TLS_FILES.some((name) => query[name]) || sslnegotiation === 'direct';
  const asked =
    sslmode || (isImplied ? 'verify-full' : (SSL_VALUES.get(ssl) ?? ssl) || environment.PGSSLMODE);
  if (!asked) return undefined;
  if (asked === 'disable' || !MODES.includes(asked)) return { mode: asked, files: {} };

  const files: Tls['files'] = {};
  for (const name of TLS_FILES) files[name] = query[name] || environment[`PG${name.toUpperCase()}`];
  if (files.sslrootcert === 'system')
    return { mode: 'verify-full', files: { ...files, sslrootcert: undefined } };
  if (asked === 'no-verify') return { mode: asked, files };
  if (uselibpqcompat !== 'true') return { mode: 'verify-full', files };
  if (files.sslrootcert && (asked === 'require' || asked === 'verify-ca'))
    return { mode: 'verify-ca', files };
  // Without a CA of its own, verify-ca would accept anyone's public certificate.
  return { mode: asked === 'prefer' || asked === 'require' ? 'no-verify' : 'verify-full', files };
}

/**
 * Spells out what is verified. The driver's own reading of `require` and `verify-ca` is to verify
 * less in its next major version, and here it stays everything.
 */
export function withExplicitTls(url: string, environment: NodeJS.Dict<string>): string {
  const tls = requestedTls(url, environment);
  if (!tls) return url;
  const { mode, files } = tls;
  if (!MODES.includes(mode))
    throw new StartupError(
      'The sslmode of DATABASE_URL must be verify-full, verify-ca, require, prefer or disable.',
    );
  readTlsFiles('DATABASE_URL', files);
  const [base, pairs] = split(url);
  return `${base}?${[
    ...pairs.filter((pair) => !/^(ssl(mode|rootcert|cert|key)?|uselibpqcompat)=|^$/.test(pair)),
    `sslmode=${mode}`,
    ...(mode === 'verify-ca' ? ['uselibpqcompat=true'] : []),
    ...Object.entries(files).flatMap(([name, path]) =>
      path ? [`${name}=${path.replace(/[ #%&+]/g, encodeURIComponent)}`] : [],
    ),
  ].join('&')}`;
}

export function aboutDatabaseTls(
  environment: NodeJS.Dict<string>,
): [what: string, remedy: string][] {
  const url = environment.DATABASE_URL?.trim();
  const mode = url && requestedTls(url, environment)?.mode;
  if (mode === 'verify-ca')
    return [
      [
        "DATABASE_URL accepts any certificate from its CA, whatever the server's name.",
        'Use sslmode=verify-full, unless that CA signs for this server alone.',
      ],
    ];
  if (mode === 'no-verify')
    return [
      [
        "DATABASE_URL does not verify the server's certificate.",
        "Use sslmode=verify-full, with the provider's CA certificate in sslrootcert.",
      ],
    ];
  return [];
}
