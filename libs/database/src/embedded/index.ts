export { startEmbeddedDatabase } from './launch.js';
export { isLocked, lockDirectory } from './lock.js';
export { lackOfRoom } from './room.js';
