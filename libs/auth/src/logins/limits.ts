const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** Company login and OAuth clients */
export const LOGIN_LIMITS = {
  /** The longest time until a login is checked with the provider again, or an access token ends */
  longestRecheckMs: 15 * MINUTE,
  /** The time to finish signing in */
  attemptMs: 10 * MINUTE,
  /** A browser's session */
  browserSessionMs: 12 * HOUR,
  /** A login, and its refresh tokens */
  loginMs: 30 * DAY,
  /** Logins of one person. The most recently used are kept. */
  loginsPerPerson: 50,
  /** A person's groups. Past it, only the groups that the settings name are kept. */
  groupsPerPerson: 1000,
  /** The provider's claims that a condition sees, the smallest first */
  claimsInTokenBytes: 4096,
  /** How long a registered client is kept if nobody has agreed to it */
  unusedClientMs: 7 * DAY,
  /** How long it is kept after someone last agreed to it */
  usedClientMs: 365 * DAY,
  /** A client's registration */
  clientBytes: 8192,
  /** One answer from the identity provider, or a client's metadata document */
  fetch: { maxBytes: 256 * 1024, timeoutMs: 5000 },
} as const;

/** SCIM provisioning */
export const SCIM_LIMITS = {
  /** Provisioned users of a tenant, active or not */
  usersPerTenant: 50_000,
  /** Provisioned groups of a tenant. Each may have every user as a member. */
  groupsPerTenant: 10_000,
  /** SCIM tokens of a tenant */
  tokensPerTenant: 10,
  /** A request that writes a group */
  groupBodyBytes: 8 * 2 ** 20,
  /** One user's attributes */
  userBytes: 32 * 1024,
  /** Characters in a `userName`, an `externalId` or a group's `displayName` */
  nameLength: 256,
  /** Values in one of a user's lists, such as `emails` */
  valuesPerAttribute: 100,
  /** Attributes that one PATCH changes, apart from a group's members */
  changesPerPatch: 200,
  /** Characters in a filter or a path */
  filterLength: 1000,
  /** Resources on a page. A larger `count` is lowered to this. */
  pageSize: 1000,
  /** Members of groups, or groups of users, in one answer */
  membershipsPerAnswer: 100_000,
  /** A renamed user's earlier addresses that are remembered */
  formerAddresses: 10,
} as const;
