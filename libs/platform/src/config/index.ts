export {
  readConfig,
  readSettings,
  required,
  unknownVariables,
  type Config,
  type Environment,
  type MasterKey,
  type Settings,
} from './config.js';
export { isLoopback, unexpectedHostOrOrigin } from './hosts.js';
export { LIMITS } from './limits.js';
export { listen, type RunningApp } from './listen.js';
export { StartupError } from './startup-error.js';
export type { ResourceLimits, StdioSettings } from './stdio.js';
export { isWithin, type Cidr } from './cidr.js';
export { warningsAbout } from './warnings.js';
export { DEPENDENCIES, VERSION } from './version.js';
export type { Bucket, StorageSettings } from './storage.js';
