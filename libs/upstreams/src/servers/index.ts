export { combinedName, looksShortened } from './combined-name.js';
export { Connector, type Connecting } from './connector.js';
export { describeTarget } from './describe-target.js';
export { relayedCapabilities } from './capabilities.js';
export { saveHealth, StatusLog } from './status-log.js';
export { storedProfile, type StoredProfile, type ProbeResult } from './probe.js';
export { NoTokenToProbe, ServerProber, type ProbedServer } from './prober.js';
export { replacedCredentials, withReplacedCredentials } from './replacement.js';
export { distinctiveSecretsOf, secretsOf } from './secrets.js';
export {
  asProtected,
  authOf,
  isCommand,
  openTarget,
  sealTarget,
  type Target,
  type UrlTarget,
} from './target.js';
export { reviewProfile, reviewTool } from './review.js';
export { differenceFrom, fitsPin, keepsText, suggestionFor } from './differences.js';
export { forgetDropped, noteListed } from './listed-tools.js';
export { noteProfile } from './profile-changes.js';
export { noteToolChanges } from './tool-changes.js';
export { pinnedTools } from './pinned-tools.js';
