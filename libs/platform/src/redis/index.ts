export { redisOptions } from './options.js';
export {
  cannotConnectToRedis,
  EVICTION_REMEDY,
  evictionProblem,
  isRedisDown,
  probeRedis,
  requireUsableRedis,
  type RedisFacts,
} from './probe.js';
