export { clientAddress } from './client-address.js';
export { Connections } from './connections.js';
export { connectionsThatFit } from './open-files.js';
export { Claim, Overloaded, Shares } from './fair-capacity.js';
