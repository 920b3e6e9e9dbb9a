export { Egress, VIA, type Outbound, type Inbound } from './egress.js';
export { tokenChallenge } from './challenge.js';
export { CookieJar } from './cookie-jar.js';
export { EgressRefused, guardedConnect, literalRefusal } from './connect.js';
export { fetchJson, fetchThrough } from './fetch.js';
export { LookupQueue } from './lookup-queue.js';
export { agentOver, type EgressSettings } from './agent.js';
export { tlsStarter, type StartTls } from './start-tls.js';
