export { Accounts, type TokenSource, type VersionedSite } from './accounts.js';
export { accountsPageOf, linkOf, redirectUriOf } from './addresses.js';
export { AUTH_TYPES, isSafeEndpoint, type ProtectedServer, type UpstreamAuth } from './auth.js';
export { NotLinked, SetUpFailed, TokenUnavailable } from './faults.js';
export { ACCOUNT_LIMITS } from './limits.js';
export { link, mayLink, unlink, type Change, type Removed } from './links.js';
export { setUpAuth } from './set-up.js';
export type { Holder } from './subject.js';
export { TokenService, type Attempt } from './token-service.js';
