export { accountRefusal } from './account-refusal.js';
export { markUntrusted, saveMarks } from './flow-marks.js';
export { LockedTransactions } from './locked-transactions.js';
export { isLong } from './long-windows.js';
export { overRequestLimit, RequestLimiter, requestWindows } from './request-limiter.js';
export {
  offerShortWindows,
  peekFromApi,
  peekShortWindows,
  reserveShortWindows,
} from './short-windows.js';
export { applyEffects, isStored, locksFor, readStoredState } from './stored-state.js';
export { PRUNE_WINDOWS_EVERY_MS, WindowPruner } from './window-pruner.js';
