import { createPrivateKey, type X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { describeCertificate } from '#libs/upstreams/servers';
import { readField, tlsFault, type Contents, type Field } from './read-field.js';

export interface Identity {
  /** The client's own comes first. */
  readonly chain: readonly X509Certificate[];
  readonly key: string;
}

const SERVER_USE = '1.3.6.1.5.5.7.3.1';
const CLIENT_USE = '1.3.6.1.5.5.7.3.2';
const ANY_USE = '2.5.29.37.0';

export const pemOf = (certificates: readonly X509Certificate[]): string =>
  certificates.map((certificate) => certificate.toString()).join('');

/** Node gives the extended key usage as `keyUsage`. Without one, every use is allowed. */
const isFor = (use: string, { keyUsage }: { keyUsage?: readonly string[] }): boolean =>
  keyUsage?.some((one) => one === use || one === ANY_USE) ?? true;

const nameOf = (certificate: X509Certificate): string => describeCertificate(certificate).subject;
const hasExpired = ({ validTo }: X509Certificate): boolean => Date.parse(validTo) < Date.now();

function faultOfDates(certificate: X509Certificate): string | undefined {
  const { subject, expiresAt } = describeCertificate(certificate);
  if (hasExpired(certificate)) return `the certificate ${subject} expired on ${expiresAt}`;
  const start = new Date(certificate.validFrom);
  return start.getTime() > Date.now()
    ? `the certificate ${subject} is not yet valid, until ${start.toISOString()}`
    : undefined;
}

/** A bundle may hold the CA's former and next certificates beside the present one. */
export function vetCa(text: string): { trusted: X509Certificate[]; warnings: string[] } {
  const { certificates, key } = readField('ca', text);
  if (key)
    throw tlsFault('ca', "holds a private key; it takes only the certificate of the server's CA");
  if (certificates.every((one) => !one.ca && !isFor(SERVER_USE, one)))
    throw tlsFault(
      'ca',
      "holds a client certificate and no CA's; are the CA and client certificates swapped?",
    );
  const faults = certificates.map(faultOfDates);
  if (faults[0] && faults.every(Boolean)) throw tlsFault('ca', faults[0]);
  return {
    trusted: certificates.filter((one) => !hasExpired(one)),
    warnings: certificates
      .filter(hasExpired)
      .map((one) => `the CA certificate ${nameOf(one)} was left out, as it has expired`),
  };
}

/** One file with both may be given as either field. A renewed certificate may use `storedKey`. */
export function vetIdentity(given: { cert?: string; key?: string }, storedKey?: string): Identity {
  const read = (field: 'cert' | 'key'): Contents =>
    given[field] === undefined ? { certificates: [] } : readField(field, given[field]);
  const [inCert, inKey] = [read('cert'), read('key')];
  if (given.cert !== undefined && inCert.certificates.length === 0)
    throw tlsFault(
      'cert',
      'holds a private key and no certificate; are the certificate and the key swapped?',
    );
  if (given.key !== undefined && !inKey.key)
    throw tlsFault(
      'key',
      'holds a certificate and no private key; are the certificate and the key swapped?',
    );

  const field: Field = given.cert === undefined ? 'key' : 'cert';
  const { certificates } = field === 'cert' ? inCert : inKey;
  if (certificates.length === 0) throw tlsFault('cert', 'is needed beside the key');
  const newKey = inKey.key ?? inCert.key;
  const key = newKey ?? (storedKey && createPrivateKey(storedKey));
  if (!key) throw tlsFault('key', 'is needed beside the certificate');

  const own = certificates
    .filter((one) => one.checkPrivateKey(key))
    .sort((one, other) => Date.parse(other.validTo) - Date.parse(one.validTo));
  const leaf = own.find((one) => !faultOfDates(one)) ?? own[0];
  if (!leaf) {
    if (certificates.every(({ ca }) => ca))
      throw tlsFault(
        field,
        "holds a CA's certificate and not the key's; are the CA and client certificates swapped?",
      );
    throw tlsFault(
      'key',
      newKey
        ? 'does not belong to the certificate'
        : 'is needed, as the stored one does not belong to the certificate',
    );
  }
  const chain = [
    leaf,
    ...issuersOf(
      leaf,
      certificates.filter((one) => !own.includes(one)),
    ),
  ];
  const fault = chain.map(faultOfDates).find(Boolean);
  if (fault) throw tlsFault(field, fault);
  if (!isFor(CLIENT_USE, leaf))
    throw tlsFault(
      field,
      `the certificate ${nameOf(leaf)} is not for clients: it lacks clientAuth`,
    );
  return usable({ chain, key: key.export({ type: 'pkcs8', format: 'pem' }).toString() });
}

/** In the order that TLS 1.2 demands, whichever the file has. */
function issuersOf(issued: X509Certificate, others: X509Certificate[]): X509Certificate[] {
  const issuers = others.filter((one) => issued.checkIssued(one));
  const next = issuers.find((one) => !faultOfDates(one)) ?? issuers[0];
  const rest = others.filter((one) => !issuers.includes(one));
  return next ? [next, ...issuersOf(next, rest)] : [];
}

function usable(identity: Identity): Identity {
  try {
    createSecureContext({ cert: pemOf(identity.chain), key: identity.key });
    return identity;
  } catch (error) {
    const { reason = 'it is of an unknown kind' } = error as { reason?: string };
    throw tlsFault('cert', `cannot be used for TLS: ${reason}`);
  }
}
