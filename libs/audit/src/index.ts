export { TENANTS_IN_BATCH } from './batch.js';
export { Chainer, drainIntake } from './chain/chainer.js';
export { startChain } from './chain/head.js';
export { periodUpTo, type Period } from './counts/period.js';
export { readAlerts, readLimitsMet, readRanking, readSeries } from './counts/read.js';
export { pruneCounts } from './counts/prune.js';
export type { AuditEvent } from '#libs/contracts/events';
export { RefusalCoalescer, type CoalescedEvent } from './refusal-coalescer.js';
export { GroupCommit } from './group-commit.js';
export {
  hasIntakeAfter,
  lastIntakePosition,
  isChainedUpTo,
  recordEvent,
  recorderOf,
  type Recorder,
} from './intake.js';
export {
  hasActed,
  scanEvents,
  searchEvents,
  spanOf,
  type EventFilter,
  type TimeRange,
} from './search.js';
export { ChainWalk, type ChainVerdict } from './verify/chain-walk.js';
export { newVerification, triggerOf } from './verify/new-verification.js';
export { publicKeysOf, signerOf } from './checkpoints/keys.js';
export { tenantsInStorage } from './checkpoints/external.js';
export { findLoss, recordLoss } from './checkpoints/recover.js';
export { checkpointsBetween, lastCheckpoint } from './checkpoints/rows.js';
export {
  compareWithStorage,
  predatesRecovery,
  surveyCheckpoints,
  type Survey,
} from './checkpoints/survey.js';
export { Checkpointer } from './checkpoints/checkpointer.js';
export { CHECKPOINT_EVERY_MS, checkpointAt } from './checkpoints/sign.js';
export type { ChainContext } from './context.js';
export { authenticEvents, Notices } from './verify/notices.js';
export type { StoredEvent } from './record.js';
export { eraseDetails } from './erase-details.js';
export { countThatFit, firstSeqAfter, hashAt, readFiltered, type FilteredRecord } from './tail.js';
