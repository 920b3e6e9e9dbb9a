import type { Logger } from '#libs/platform/log';
import { MemoryState } from './memory-state.js';
import type { SharedState } from './shared-state.js';

export { MemoryState };
export type { Peers } from './peers.js';
export {
  isDemoted,
  StateUnavailable,
  type Exceeded,
  type Redemption,
  type Reservation,
  type SharedState,
  type Window,
} from './shared-state.js';

export async function openState(redisUrl: string | undefined, log: Logger): Promise<SharedState> {
  if (!redisUrl) return new MemoryState();
  const { RedisState } = await import('./redis-state.js');
  return RedisState.connect(redisUrl, log);
}
