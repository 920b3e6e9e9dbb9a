export { openStorage } from './open.js';
export { StorageUnavailable, type Storage } from './storage.js';
export { syncParents, syncPath, syncTree } from './sync.js';
