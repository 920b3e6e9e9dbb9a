import { Readable } from 'node:stream';
import readBody from 'raw-body';
import {
  DEMANDS_CERTIFICATE,
  tlsFailureOf,
  tlsRefusalIn,
  type Egress,
  type Inbound,
  type Outbound,
  type ServerTls,
} from '#libs/platform/egress';
import { describeError } from '#libs/platform/log';
import type { UpstreamAuth } from './auth.js';

export type Sender = Pick<Egress, 'request'>;

/** nginx's own pages are about 250 bytes. */
const MAX_PAGE_BYTES = 1024;

export const describeFailure = (error: unknown): string =>
  tlsFailureOf(error)?.message ?? describeError(error);

/** Beside the server's own, the only origins that its client certificate is presented to. */
export const namedOrigins = (settings?: UpstreamAuth['settings'] | null): string[] =>
  [settings?.issuer, settings?.tokenEndpoint, settings?.revocationEndpoint].flatMap((url) =>
    url ? new URL(url).origin : [],
  );

/**
 * Sends a server's OAuth requests. Its provider may be public or behind the server's own CA, and
 * may demand the same client certificate. That goes only to origins that an admin named: otherwise
 * a server's metadata could have Gatehouse prove its identity anywhere.
 */
export function withServerTls(
  egress: Sender,
  { tls, settings }: Pick<UpstreamAuth, 'tls' | 'settings'>,
): Sender {
  const send = (outbound: Outbound, own: ServerTls | undefined): Promise<Inbound> =>
    egress.request({ ...outbound, tls: own }).then((answer) => unlessRefused(answer, own));
  const named = namedOrigins(settings);
  return {
    async request(outbound) {
      const { origin } = outbound.url;
      if (!tls || origin === tls.origin) return send(outbound, tls);
      const cert = named.includes(origin) ? tls.cert : undefined;
      const trusting = (ca?: string): ServerTls | undefined => {
        const id = [tls.id, ca ? 'own CA' : 'public CAs', cert ? 'named' : 'found'].join('/');
        return (ca ?? cert) ? { id, origin, ca, cert, key: cert && tls.key } : undefined;
      };
      // Node cannot add a CA to its usual ones. Nothing was sent if the first handshake fails.
      return send(outbound, trusting())
        .catch((error: unknown) => {
          if (!tls.ca || !tlsFailureOf(error)?.unknownCa) throw error;
          return send(outbound, trusting(tls.ca));
        })
        .catch((cause: unknown) => {
          const isWithheld = tls.cert && !cert;
          if (!isWithheld || !describeFailure(cause).startsWith(DEMANDS_CERTIFICATE)) throw cause;
          const remedy =
            'a provider gets the client certificate only if auth names its issuer or tokenEndpoint';
          throw new Error(`${DEMANDS_CERTIFICATE}; ${remedy}`, { cause });
        });
    },
  };
}

/** Makes an error of a page that refuses the client certificate, as a failed handshake is one. */
async function unlessRefused(answer: Inbound, tls: ServerTls | undefined): Promise<Inbound> {
  const { statusCode, headers, body } = answer;
  const isSmall = Number(headers['content-length']) <= MAX_PAGE_BYTES;
  if (statusCode !== 400 || !isSmall || !String(headers['content-type']).startsWith('text/html'))
    return answer;
  const page = await readBody(body, { limit: MAX_PAGE_BYTES }).catch((error: unknown) => {
    body.on('error', () => undefined).destroy();
    throw error;
  });
  const refusal = tlsRefusalIn(statusCode, page.toString(), tls?.cert);
  if (refusal) throw new Error(refusal);
  return { ...answer, body: Object.assign(Readable.from(page), { dump: () => Promise.resolve() }) };
}
