export { addKey, deriveKey, Keyring, type KeyedTransaction, type KeyMaterial } from './keyring.js';
export { generateMasterKey, masterKeyIn } from './master-key-file.js';
export {
  beginMasterKeyChange,
  checkMasterKey,
  checkOf,
  finishMasterKeyChange,
  keysIn,
  requireMasterKey,
  wrappingKey,
} from './master-key.js';
export { KEY_PURPOSES, PURPOSES } from './purposes.js';
export { seal, unseal } from './seal.js';
export { unwrap, wrap } from './wrap.js';
export { keyPairOf } from './key-pair.js';
