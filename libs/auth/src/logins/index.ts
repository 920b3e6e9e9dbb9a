export { AccessTokens, isIssuedBy, signingKeysOf, type AccessToken } from './access-tokens.js';
export { addressesOf, MCP_SCOPE, serverOfResource, type Addresses } from './addresses.js';
export { sealClientSecret, type Attempt } from './company-provider.js';
export { discoverProvider } from './discover-provider.js';
export { ClientRefused, LoginRefused, ProviderDown } from './faults.js';
export {
  combinedGroups,
  groupsOf,
  namesOfGroup,
  recentGroupChanges,
  type ScimGroups,
} from './groups.js';
export { mappedOf, rightsOf } from './identity.js';
export { LOGIN_LIMITS, SCIM_LIMITS } from './limits.js';
export { Logins, type Confirmed } from './logins.js';
export { removeMember, syncMembers } from './membership.js';
export { isCutOff, liftOffboarding, tokenCutoffs, type TokenCutoffs } from './offboarded.js';
export {
  acceptedScopes,
  CLIENT_REFUSED,
  GRANT_ENDED,
  isSameIssuer,
  kindOf,
  offlineParametersOf,
  quirksOf,
  type ProviderKind,
  type Quirks,
} from './quirks.js';
export {
  clientAuthOf,
  objectIn,
  withStandardAnswers,
  type ClientCredentials,
} from './token-endpoint.js';
export { endLogins, forgetExpired, revokeTokens } from './revoke.js';
export { applyGroups, applyMapping, forgetProvisioned } from './scim-groups.js';
export { addressesOfUser, linkPeople } from './scim-users.js';
export type { LoginTenant } from './login-tenant.js';
