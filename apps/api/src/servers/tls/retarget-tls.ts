import type { X509Certificate } from 'node:crypto';
import { v7 as uuid } from 'uuid';
import { describeCertificate, type StoredTls } from '#libs/upstreams/servers';
import { invalidField } from '../../http/problem.js';
import { readField, tlsFault } from './read-field.js';
import type { TlsFields } from './tls.schemas.js';
import { pemOf, vetCa, vetIdentity } from './vet-certificates.js';

export interface Trust {
  readonly ca?: string;
  readonly warnings: readonly string[];
}

const certificatesIn = (pem: string | undefined): readonly X509Certificate[] =>
  pem ? readField('ca', pem).certificates : [];

const keyOf = ({ publicKey }: X509Certificate): Buffer =>
  publicKey.export({ type: 'spki', format: 'der' });

/** A CA that renews its certificate keeps its key. One that it has signed was trusted through it already. */
const isVouchedFor = (one: X509Certificate, known: X509Certificate): boolean =>
  keyOf(one).equals(keyOf(known)) ||
  (one.ca && known.ca && one.checkIssued(known) && one.verify(known.publicKey));

/** Undefined stands for the public CAs. */
export function trustsAnother(before: string | undefined, after: string | undefined): boolean {
  if (before === after) return false;
  if (!before || !after) return true;
  const trusted = certificatesIn(before);
  return certificatesIn(after).some((one) => !trusted.some((known) => isVouchedFor(one, known)));
}

/** The CA that a server at `url` has after an edit. */
export function trustOf(url: string, stored?: StoredTls, given?: TlsFields | null): Trust {
  const { protocol, origin } = new URL(url);
  if (protocol !== 'https:' && (given?.ca ?? given?.cert ?? given?.key))
    throw invalidField('tls', 'needs a URL that starts with https://');
  if (given === null || given?.ca === null) return { warnings: [] };
  if (given?.ca !== undefined) {
    const { trusted, warnings } = vetCa(given.ca);
    return { ca: pemOf(trusted), warnings };
  }
  if (!stored?.ca || stored.origin === origin) return { ca: stored?.ca, warnings: [] };
  return { warnings: ['the stored CA was dropped, as the URL has another origin'] };
}

export const touchesIdentity = (given: TlsFields | null | undefined): boolean =>
  given === null || given?.cert !== undefined || given?.key !== undefined;

/** `kept` is what is stored, unless the server is now another party's. */
export function tlsOf(
  url: string,
  ca: string | undefined,
  kept: StoredTls | undefined,
  given: TlsFields | null | undefined,
): StoredTls | undefined {
  const { cert, key } = touchesIdentity(given) ? identityOf(given ?? {}, kept) : (kept ?? {});
  if (!ca && !cert) return undefined;
  if (kept && kept.ca === ca && kept.cert === cert) return kept;
  const facts = {
    ca: certificatesIn(ca).map(describeCertificate),
    cert: certificatesIn(cert).map(describeCertificate),
  };
  return { id: uuid(), origin: new URL(url).origin, ca, cert, key, facts };
}

function identityOf({ cert, key }: TlsFields, kept?: StoredTls): Pick<StoredTls, 'cert' | 'key'> {
  if (!cert && !key) return {};
  if (cert === null || key === null)
    throw tlsFault(cert === null ? 'cert' : 'key', 'can be removed only with the other');
  const identity = vetIdentity({ cert, key }, kept?.key);
  return { cert: pemOf(identity.chain), key: identity.key };
}
