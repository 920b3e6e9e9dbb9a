export { NotTaken, UNANSWERED_MS } from './connector-pool.js';
export { Tunnels, type ConnectorName, type HeldSocket } from './tunnels.js';
