export {
  readConfig,
  readSettings,
  required,
  unknownVariables,
  type Config,
  type Environment,
  type MasterKey,
  type ResourceLimits,
  type Settings,
  type StdioSettings,
} from './config.js';
export { isListed } from './host-list.js';
export {
  isLoopback,
  isWithin,
  unexpectedHostOrOrigin,
  withoutBrackets,
  type Cidr,
} from './hosts.js';
export { LIMITS } from './limits.js';
export { listen, type RunningApp } from './listen.js';
export {
  readProxies,
  requireUsableProxies,
  type OutboundProxies,
  type OutboundProxy,
} from './outbound-proxies.js';
export { ServiceError, StartupError } from './startup-error.js';
export {
  certificateRemedies,
  NOT_TLS,
  readTlsFiles,
  remedyFor,
  TLS_FILES,
  type Remedies,
} from './tls-files.js';
export { warningsAbout } from './warnings.js';
export { DEPENDENCIES, USER_AGENT, VERSION } from './version.js';
export type { Bucket, StorageSettings } from './storage.js';
