import type { X509Certificate } from 'node:crypto';
import { clip } from '#libs/base/json';
import type { ServerTls } from '#libs/platform/egress';

/** All that members and the audit log see of a certificate. */
export interface CertificateFacts {
  readonly subject: string;
  readonly issuer: string;
  readonly fingerprint: string;
  readonly validFrom: string;
  readonly expiresAt: string;
}

export type TlsFacts = Readonly<Record<'ca' | 'cert', readonly CertificateFacts[]>>;

export interface StoredTls extends ServerTls {
  /** Kept, so that listing servers parses no certificates. */
  readonly facts: TlsFacts;
}

export interface Expiring extends CertificateFacts {
  readonly field: keyof TlsFacts;
}

const WARN_MS = 30 * 86_400_000;

const oneLine = (name: string | undefined): string => clip(name?.split('\n').join(', ') ?? '');

export function describeCertificate(certificate: X509Certificate): CertificateFacts {
  const { subject, subjectAltName, issuer, fingerprint256, validFrom, validTo } = certificate;
  return {
    // A workload's certificate may have only an alternative name.
    subject: oneLine(subject) || oneLine(subjectAltName),
    issuer: oneLine(issuer),
    fingerprint: fingerprint256,
    validFrom: new Date(validFrom).toISOString(),
    expiresAt: new Date(validTo).toISOString(),
  };
}

const msLeft = ({ expiresAt }: CertificateFacts, now: number): number =>
  Date.parse(expiresAt) - now;

/** Those that expire within 30 days, or have. A CA whose successor stands beside it is no concern. */
export function expiringIn(facts: TlsFacts | undefined, now: number = Date.now()): Expiring[] {
  const { ca = [], cert = [] } = facts ?? {};
  const hasSuccessor = ({ subject, expiresAt }: CertificateFacts): boolean =>
    ca.some((other) => other.subject === subject && other.expiresAt > expiresAt);
  return [
    ...ca.filter((one) => !hasSuccessor(one)).map((one) => ({ ...one, field: 'ca' as const })),
    ...cert.map((one) => ({ ...one, field: 'cert' as const })),
  ].filter((one) => msLeft(one, now) <= WARN_MS);
}

/** A short-lived certificate is news only in the last third of its life, when its renewal is overdue. */
export const isOverdue = (one: CertificateFacts, now: number = Date.now()): boolean =>
  msLeft(one, now) <= msLeft(one, Date.parse(one.validFrom)) / 3;

export const hasExpired = (one: CertificateFacts): boolean => msLeft(one, Date.now()) < 0;

export const expiryWarning = (one: Expiring): string =>
  `the ${one.field === 'ca' ? 'CA' : 'client'} certificate ${one.subject} ${hasExpired(one) ? 'expired' : 'expires'} on ${one.expiresAt}`;
