export * from './format.js';
export {
  covers,
  erasureSchema,
  gapSchema,
  NOTICE_TYPES,
  type Erasure,
  type Gap,
} from './notices.js';
export {
  endorse,
  fingerprintOf,
  isSigned,
  signCheckpoint,
  signManifest,
  type Signer,
} from './signatures.js';
export { verifyPack, type PackVerdict } from './verify-pack.js';
