import { bearerToken } from '#libs/auth/identity';
import { tryParse } from '#libs/base/json';
import type { Rate } from '#libs/base/units';
import type { RejectionCode } from '#libs/contracts/codes';
import { LIMITS, unexpectedHostOrOrigin } from '#libs/platform/config';
import { Greeting, GREETING_HEADER, WIRE_VERSION } from '#libs/tunnel/streams';
import { FAILED_LOGINS } from '../authentication/authenticate.js';
import { Rejection } from '../rejection.js';
import type { Arrival } from '../request.js';
import { findConnectorToken } from '../tenants/connector-token.js';
import type { ConnectorCredential, Snapshot } from '../tenants/snapshot.js';
import { slugOf } from './upgrade.js';

export interface AdmittedSocket extends ConnectorCredential {
  /** No whole snapshot, which a socket would keep in memory long after it was replaced. */
  readonly tenant: Pick<Snapshot, 'id' | 'slug' | 'version'>;
  readonly token: string;
  readonly greeting: Greeting;
}

/** Each one is a record in the chain. */
const NEW_SOCKETS: Rate = {
  limit: LIMITS.newSocketsPerMinute,
  windowMs: 60_000,
  text: `${LIMITS.newSocketsPerMinute}/min`,
};

/** Whether a request for a WebSocket comes from a connector of the tenant in its URL. */
export async function admitSocket(arrival: Arrival): Promise<AdmittedSocket | Rejection> {
  const { exchange, services } = arrival;
  const objection = unexpectedHostOrOrigin(exchange.request.headers, services.config);
  if (objection) return new Rejection(arrival, 'host_not_allowed', objection);

  const tenant = await services.tenants.confirm(slugOf(exchange.request) ?? '');
  const refuse = (code: RejectionCode, reason: string): Rejection =>
    new Rejection({ ...arrival, tenant }, code, reason);
  const isOver = async (key: string, rate: Rate): Promise<boolean> =>
    (await services.failedLogins.spend([{ key, rate }])) !== undefined;

  const token = bearerToken(exchange.header('authorization')) ?? '';
  const credential = tenant && findConnectorToken(tenant, token);
  // The same for a tenant that does not exist.
  if (!tenant || !credential) {
    const reason = "a WebSocket needs a valid token of one of the tenant's connectors";
    return (await isOver(exchange.address, FAILED_LOGINS))
      ? refuse(
          'too_many_failures',
          `${reason}, and this address is over the limit of ${FAILED_LOGINS.text} failed logins`,
        )
      : refuse('unauthenticated', reason);
  }
  if (tenant.suspended) return refuse('tenant_suspended', 'the tenant is suspended');

  const versions = exchange.header('sec-websocket-protocol')?.split(/\s*,\s*/);
  const greeting = Greeting.safeParse(tryParse(exchange.header(GREETING_HEADER) ?? '')).data;
  if (!versions?.includes(WIRE_VERSION) || !greeting)
    return refuse(
      'unsupported_version',
      `a connector must speak ${WIRE_VERSION}; run the same version as the proxy`,
    );
  if (await isOver(`connector/${credential.connector.id}`, NEW_SOCKETS))
    return refuse('rate_limited', `the connector is over ${NEW_SOCKETS.text} new sockets`);
  const { id, slug, version } = tenant;
  return { ...credential, tenant: { id, slug, version }, token, greeting };
}
