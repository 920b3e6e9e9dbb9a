export { TENANTS_IN_BATCH } from './batch.js';
export { Chainer, drainIntake } from './chain.js';
export { startChain } from './head.js';
export { periodUpTo, type Period } from './counts/period.js';
export {
  readAlerts,
  readLimitsMet,
  readRanking,
  readSeries,
  type AlertEvent,
} from './counts/read.js';
export { pruneCounts } from './counts/prune.js';
export { EVENT_TYPES, isCall, type AuditEvent, type EventType } from './event.js';
export { eventView, type EventView } from './event-view.js';
export { Folder, type FoldedEvent } from './folder.js';
export { GroupCommit } from './group-commit.js';
export { hasIntakeAfter, lastIntakePosition, isChainedUpTo, recordEvent } from './intake.js';
export { scanEvents, searchEvents, spanOf, type EventFilter, type TimeRange } from './search.js';
export { ChainWalk, type Verdict } from './verify.js';
export { newVerification, triggerOf } from './new-verification.js';
export { publicKeysOf, signerOf } from './checkpoints/keys.js';
export { tenantsOutside } from './checkpoints/outside.js';
export { findLoss, recordLoss } from './checkpoints/recover.js';
export { checkpointsBetween, lastCheckpoint } from './checkpoints/rows.js';
export { Checkpointer } from './checkpoints/checkpointer.js';
export { CHECKPOINT_EVERY_MS, checkpointAt } from './checkpoints/sign.js';
export type { ChainKeeper } from './keeper.js';
export { authenticEvents, Notices } from './notices.js';
export type { StoredEvent } from './record.js';
