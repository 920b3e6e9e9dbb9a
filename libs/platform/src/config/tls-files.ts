import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { StartupError } from './startup-error.js';

/** libpq's names, which REDIS_URL takes too. */
export const TLS_FILES = ['sslrootcert', 'sslcert', 'sslkey'] as const;
export type TlsFile = (typeof TLS_FILES)[number];

export interface TlsFiles {
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

const NO_CERTIFICATE =
  'has no certificate in PEM. Save it as plain text, or convert DER with: openssl x509 -inform der';
const NO_KEY = 'has no unencrypted key in PEM. Convert it with: openssl pkey';

/** Node would pass over a CA that it cannot parse, and then blame the server's certificate. */
export function readTlsFiles(variable: string, paths: Partial<Record<TlsFile, string>>): TlsFiles {
  function read(name: TlsFile, parse: (pem: string) => unknown, fault: string): string | undefined {
    const path = paths[name];
    if (!path) return undefined;
    let pem: string | undefined;
    try {
      parse((pem = readFileSync(path, 'utf8')));
      return pem;
    } catch (error) {
      const unread = `cannot be read (${(error as NodeJS.ErrnoException).code}). Name a file that this user may read`;
      throw new StartupError(`The ${name} of ${variable} ${pem === undefined ? unread : fault}.`);
    }
  }
  const ca = read('sslrootcert', (pem) => new X509Certificate(pem), NO_CERTIFICATE);
  const cert = read('sslcert', (pem) => new X509Certificate(pem), NO_CERTIFICATE);
  const key = read('sslkey', createPrivateKey, NO_KEY);
  if (!cert !== !key) throw new StartupError(`${variable} must have both sslcert and sslkey.`);
  if (cert && key && !new X509Certificate(cert).checkPrivateKey(createPrivateKey(key)))
    throw new StartupError(`The sslkey of ${variable} must be the key of its sslcert.`);
  return { ca, cert, key };
}

/** Each is tried on an error's code and message. */
export type Remedies = readonly (readonly [sign: RegExp, remedy: string])[];

export function remedyFor(error: unknown, remedies: Remedies): string | undefined {
  const { code, name, message } = Object(error) as Partial<NodeJS.ErrnoException>;
  return remedies.find(([sign]) => sign.test(`${code ?? name} ${message}`))?.[1];
}

/** What OpenSSL makes of an answer in plain text. */
export const NOT_TLS = /wrong version number|packet length too long/;

export const certificateRemedies = (variable: string): Remedies => [
  [
    /^(UNABLE_TO_(GET_ISSUER|VERIFY)|SELF_SIGNED_|DEPTH_ZERO_SELF_SIGNED|CERT_SIGNATURE)/,
    `Download the provider's CA certificate, and name it in ${variable}, as in ?sslrootcert=/path/ca.pem.`,
  ],
  [
    /^CERT_(HAS_EXPIRED|NOT_YET_VALID)/,
    "Renew the server's certificate and the one in sslrootcert, or correct this machine's clock.",
  ],
  [
    /^ERR_SSL_\w+_ALERT_|(client certificate|certificate authentication)/,
    `Add a valid client certificate that the server trusts to ${variable}, as sslcert and sslkey.`,
  ],
];
