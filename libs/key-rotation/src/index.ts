export { rotateMasterKey } from './master-key.js';
export { SEALED_COLUMNS } from './sealed-columns.js';
export {
  activeKey,
  overlapEndOf,
  overlapLeftMs,
  retireKey,
  rotateKey,
  scheduleOf,
  SETTLE_MS,
  updateKey,
} from './tenant-keys.js';
export { advanceKeyRotation } from './advance.js';
