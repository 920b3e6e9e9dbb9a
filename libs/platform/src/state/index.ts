import type { Logger } from '#libs/platform/log';
import { ThreadBus, type Bus } from './bus.js';
import { MemoryState } from './memory-state.js';
import type { SharedState } from './shared-state.js';

export { MemoryState, type Bus };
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

export async function openBus(redisUrl: string | undefined, log: Logger): Promise<Bus> {
  if (!redisUrl) return new ThreadBus();
  const { RedisBus } = await import('./redis-bus.js');
  return new RedisBus(redisUrl, log).connect();
}
