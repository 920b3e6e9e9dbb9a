import { tlsFailureOf, type Egress, type ServerTls } from '#libs/platform/egress';
import { describeError } from '#libs/platform/log';
import type { UpstreamAuth } from './auth.js';

export type Sender = Pick<Egress, 'request'>;

export const describeFailure = (error: unknown): string =>
  tlsFailureOf(error)?.message ?? describeError(error);

/**
 * Sends a server's OAuth requests. Its provider may be public or behind the server's own CA, and
 * may demand the same client certificate. That goes only to origins that an admin named: otherwise
 * a server's metadata could have Gatehouse prove its identity anywhere.
 */
export function withServerTls(
  egress: Sender,
  { tls, settings }: Pick<UpstreamAuth, 'tls' | 'settings'>,
): Sender {
  if (!tls) return egress;
  const named = [settings.issuer, settings.tokenEndpoint, settings.revocationEndpoint].flatMap(
    (url) => (url ? new URL(url).origin : []),
  );
  return {
    async request(outbound) {
      const { origin } = outbound.url;
      if (origin === tls.origin) return egress.request({ ...outbound, tls });
      const cert = named.includes(origin) ? tls.cert : undefined;
      const trusting = (ca?: string): ServerTls | undefined => {
        const id = [tls.id, ca ? 'own CA' : 'public CAs', cert ? 'named' : 'found'].join('/');
        return (ca ?? cert) ? { id, origin, ca, cert, key: cert && tls.key } : undefined;
      };
      // Node cannot add a CA to its usual ones. Nothing was sent if the first handshake fails.
      return egress.request({ ...outbound, tls: trusting() }).catch((error: unknown) => {
        if (!tls.ca || !tlsFailureOf(error)?.unknownCa) throw error;
        return egress.request({ ...outbound, tls: trusting(tls.ca) });
      });
    },
  };
}
