export { startEmbeddedDatabase } from './launch.js';
export { isLocked, lockDirectory } from './lock.js';
export { lackOfRoom } from './disk-space.js';
