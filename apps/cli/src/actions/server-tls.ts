import { readFile } from 'node:fs/promises';
import type { Answer, Body } from '#libs/api-client';
import { Failure } from '../terminal/exit.js';
import { time, type Cell } from '../terminal/table.js';

type Server = Answer<'GET /servers/{name}'>;

/** Each names a file. False comes from `--no-…`. */
export interface TlsOptions {
  readonly tlsCa?: string | false;
  readonly tlsCert?: string | false;
  readonly tlsKey?: string;
}

export const givesTls = ({ tlsCa, tlsCert, tlsKey }: TlsOptions): boolean =>
  (tlsCa ?? tlsCert ?? tlsKey) !== undefined;

/** The path is not repeated, as someone may have given the key in its place. */
async function pemIn(
  file: string | false | undefined,
  option: string,
): Promise<string | null | undefined> {
  if (typeof file !== 'string') return file === false ? null : undefined;
  return readFile(file, 'utf8').catch(({ code }: NodeJS.ErrnoException) => {
    throw new Failure('usage', `${option} must name a file that can be read (${code}).`);
  });
}

export async function tlsOf(options: TlsOptions): Promise<Body<'POST /servers'>['tls']> {
  if (!givesTls(options)) return undefined;
  return {
    ca: await pemIn(options.tlsCa, '--tls-ca'),
    cert: await pemIn(options.tlsCert, '--tls-cert'),
    key: await pemIn(options.tlsKey, '--tls-key'),
  };
}

export function tlsFields({ tls }: Server): Record<string, Cell> {
  const { ca = [], cert: [client] = [] } = tls ?? {};
  const named = [
    ...ca.map((one, index) => [ca.length > 1 ? `CA ${index + 1}` : 'CA', one] as const),
    ...(client ? [['Client certificate', client] as const] : []),
  ];
  return Object.fromEntries(
    named.map(([label, { subject, issuer, expiresAt, fingerprint }]) => [
      label,
      `${subject}; issued by ${issuer}; expires ${time(expiresAt)}; SHA-256 ${fingerprint}`,
    ]),
  );
}

export const expiryNotes = (servers: readonly Server[]): string[] =>
  servers.flatMap(({ name, tls }) =>
    tls?.expiry
      ? `Warning: a certificate of ${name} ${tls.expiry === 'past' ? 'has expired' : 'expires soon'}: gatehouse servers show ${name}`
      : [],
  );
