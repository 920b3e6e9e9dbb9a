export { startEmbeddedDatabase } from './launch.js';
export { isLocked, lockDirectory } from './lock.js';
export { diskShortfall } from './disk-space.js';
