export { combinedName, looksShortened } from './combined-name.js';
export { Dialer, type ProcessHooks } from './dialer.js';
export { describeTarget } from './describe-target.js';
export { relayedCapabilities } from './capabilities.js';
export { isOfferedTo, type Audience, type Offer } from './offers.js';
export {
  failServersOf,
  recheckServersOf,
  routedServers,
  routeOf,
  type RoutedServer,
} from './routed.js';
export { saveHealth, saveProbed, StatusLog } from './status-log.js';
export { storedProfile, type StoredProfile, type ProbeResult } from './probe.js';
export { NoTokenToProbe, ServerProber } from './prober.js';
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
export { withPackage } from './packages.js';
export { pinnedViews } from './pinned-views.js';
export { offeredView } from './read-views.js';
export { acceptViews, forgetUnusedViews, noteViewChanges, pinFirstViews } from './view-changes.js';
export { announceExpiry } from './announce-expiry.js';
export {
  describeCertificate,
  expiringIn,
  expiryWarning,
  hasExpired,
  type StoredTls,
} from './certificates.js';
