import { X509Certificate } from 'node:crypto';

/** `certificate` and `first request` follow a TLS 1.3 handshake in which the server asked for ours. */
export type TlsStage = 'handshake' | 'certificate' | 'first request';

interface Attempt {
  readonly stage: TlsStage;
  readonly hasCa: boolean;
  /** Gatehouse's client certificate with its chain, in PEM. */
  readonly cert: string | undefined;
}

export interface TlsFailure {
  /** About "it", the other side, and safe to show. */
  readonly message: string;
  /** The request certainly did not run. */
  readonly refused: boolean;
  readonly unknownCa: boolean;
}

/** Beside the errors, which stay as they are: undici and other callers go by their class and code. */
const attempts = new WeakMap<Error, Attempt>();

export function noteTlsError(error: Error, attempt: Attempt): Error {
  attempts.set(error, attempt);
  return error;
}

export const tlsStageOf = (error: unknown): TlsStage | undefined =>
  error instanceof Error ? attempts.get(error)?.stage : undefined;

const UNKNOWN_CA =
  /^(UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|.*SELF_SIGNED_CERT|CERT_SIGNATURE_FAILURE)/;
const CLOSED = /^(ECONNRESET|EPIPE|UND_ERR_SOCKET)$/;
/** A server sends these only in a handshake, before it takes any request (RFC 8446, 6.2). */
const CERTIFICATE_ALERT = /_ALERT_(.*CERTIFICATE.*|UNKNOWN_CA|ACCESS_DENIED|DECRYPT_ERROR)$/;
const OF_ITS_CERTIFICATE: Readonly<Record<string, string>> = {
  CERT_HAS_EXPIRED: 'its certificate, or that of its CA, has expired',
  CERT_NOT_YET_VALID: 'its certificate, or that of its CA, is not yet valid',
  INVALID_PURPOSE: 'its certificate is not meant for a server',
  ERR_SSL_TLSV1_UNRECOGNIZED_NAME: 'it has no certificate for this host name',
  ERR_SSL_WRONG_VERSION_NUMBER: 'it does not speak TLS at this port',
  ERR_SSL_PACKET_LENGTH_TOO_LONG: 'it does not speak TLS at this port',
  ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION: 'it speaks neither TLS 1.2 nor TLS 1.3',
};

export const DEMANDS_CERTIFICATE = 'it demands a client certificate';
const NEEDS_CERTIFICATE = `${DEMANDS_CERTIFICATE}; give one with its private key`;

function rejectionOf(chain = ''): string {
  const rejected = "it rejected Gatehouse's client certificate";
  const ends = (
    chain.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []
  ).map((pem) => new Date(new X509Certificate(pem).validTo));
  const expired = ends.find((end) => end.getTime() < Date.now());
  if (!expired) return `${rejected}; give a valid one from a CA that it trusts, with its chain`;
  const which = expired === ends[0] ? 'which' : 'whose chain';
  return `${rejected}, ${which} expired on ${expired.toISOString()}; give a renewed one`;
}

const NGINX_PAGES = new Map<string, (cert?: string) => string>([
  ['No required SSL certificate was sent', () => NEEDS_CERTIFICATE],
  ['The SSL certificate error', rejectionOf],
  ['The plain HTTP request was sent to HTTPS port', () => 'it needs https:// at this port'],
]);

/** nginx completes the handshake with any client, and refuses on a page of its own. */
export function tlsRefusalIn(status: number, page: string, cert?: string): string | undefined {
  const [, title = ''] = /^<html>\s*<head><title>400 ([\w ]+)<\/title>/.exec(page) ?? [];
  const cause = status === 400 ? NGINX_PAGES.get(title)?.(cert) : undefined;
  return cause && `${cause} (HTTP 400)`;
}

/** Names what went wrong, for an error of a request whose connection `tlsStarter` made. */
export function tlsFailureOf(error: unknown): TlsFailure | undefined {
  const attempt = attempts.get(error as Error);
  if (!attempt) return undefined;
  const { code = '' } = error as NodeJS.ErrnoException;
  const refused = attempt.stage !== 'first request' || CERTIFICATE_ALERT.test(code);
  if (!refused && !CLOSED.test(code)) return undefined;
  const message = `${causeOf(error as Error, code, attempt)} (${code})`;
  return { message, refused, unknownCa: UNKNOWN_CA.test(code) };
}

function causeOf(error: Error, code: string, { stage, hasCa, cert }: Attempt): string {
  if (UNKNOWN_CA.test(code))
    return hasCa
      ? 'its certificate does not match the given CA certificate, or it leaves out an intermediate one'
      : 'its certificate is from an unknown CA; if that is a private one, give its CA certificate';
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return wrongHost(error);
  if (CERTIFICATE_ALERT.test(code) || (stage === 'certificate' && CLOSED.test(code)))
    return cert ? rejectionOf(cert) : NEEDS_CERTIFICATE;
  // These have other causes too.
  if (CLOSED.test(code) || code.endsWith('_ALERT_HANDSHAKE_FAILURE')) {
    const what = stage === 'handshake' ? 'ended the TLS handshake' : 'closed the connection';
    return `it ${what}, perhaps as ${cert ? rejectionOf(cert) : NEEDS_CERTIFICATE}`;
  }
  return OF_ITS_CERTIFICATE[code] ?? 'the TLS handshake failed';
}

/** The server chose these names, and an agent may read the message, so only a few plain ones are shown. */
function wrongHost({ cert }: Error & { cert?: { subjectaltname?: string } }): string {
  const names = (cert?.subjectaltname ?? '')
    .split(', ')
    .flatMap((entry) => /^(?:DNS|IP Address):([\w.:*-]{1,64})$/.exec(entry)?.[1] ?? []);
  const shown = names.length > 0 ? `: ${names.slice(0, 3).join(', ')}` : '';
  return `its certificate is for another host name${shown}`;
}
