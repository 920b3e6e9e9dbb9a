export { ConnectorPresence, type OpenSocket } from './presence.js';
export { HEARTBEAT_MS, liveSockets, noteGone, SILENCE_MS } from './status.js';
export { isUnexpired, mintConnectorToken } from './token.js';
export { connectorAllows, routeThrough } from './route.js';
export { openTunnels } from './tunnels.js';
