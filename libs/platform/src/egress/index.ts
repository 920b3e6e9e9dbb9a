export { Egress, VIA, type Outbound, type Inbound } from './egress.js';
export { NOT_PUBLIC } from './address.js';
export { tokenChallenge } from './challenge.js';
export { CookieJar } from './cookie-jar.js';
export { directConnect, EgressRefused, guardedConnect, literalRefusal } from './connect.js';
export { fetchJson, fetchThrough, UnexpectedStatus, type Fetch } from './fetch.js';
export { LookupQueue } from './lookup-queue.js';
export { agentOver, trustedAgent, type EgressSettings } from './agent.js';
export { nodeAgent } from './node-agent.js';
export { openGuarded, openTrusted } from './open-socket.js';
export { openTunnel, ProxyFailure, wantsCredentials } from './proxy-tunnel.js';
export { endpointOf, guardedRoute } from './route.js';
export { tlsStarter, type StartTls } from './start-tls.js';
export {
  DEMANDS_CERTIFICATE,
  noteTlsError,
  tlsFailureOf,
  tlsRefusalIn,
  tlsStageOf,
} from './tls-failure.js';
export { TlsPools, type ServerTls } from './tls-pools.js';
export type { Answer, Hop, SendHop } from './hop.js';
