export { KeyUses } from './key-uses.js';
export { addKey, deriveKey, Keyring, type KeyedTransaction, type KeyMaterial } from './keyring.js';
export { generateMasterKey, masterKeyIn } from './master-key-file.js';
export {
  checkMasterKey,
  checkOf,
  keysIn,
  requireMasterKey,
  WRAPPING_LOCK,
  wrappingKey,
} from './master-key.js';
export { KEY_PURPOSES, PURPOSES } from './purposes.js';
export { unwrap, wrap } from './wrap.js';
export { keyPairOf } from './key-pair.js';
