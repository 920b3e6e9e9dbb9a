/** Messages, sessions and tenants */
export const LIMITS = {
  /** JSON nesting in a request or a tool's definition */
  jsonDepth: 128,
  /** Objects, arrays and keys in one message to or from the proxy */
  jsonParts: 1_000_000,
  /** A message on the main thread (larger ones go to a worker), and a resource's arguments */
  largestInline: 256 * 2 ** 10,
  /** Values in such a large message's protocol fields. Arguments and contents count as one each. */
  protocolValues: 50_000,
  /** A request to the API, such as a policy */
  apiBodyBytes: 2 ** 20,
  /** Tools of a tenant, unless it has a quota */
  toolsPerTenant: 10_000,
  /** A tool's name */
  toolNameLength: 256,
  /** One tool's definition */
  toolDefinitionBytes: 2 ** 20,
  /** All tool definitions of a tenant */
  definitionBytesPerTenant: 64 * 2 ** 20,
  /** One view of an MCP App */
  viewBytes: 16 * 2 ** 20,
  /** All views of a tenant, pinned or waiting */
  viewBytesPerTenant: 128 * 2 ** 20,
  /** A view's URI */
  viewUriBytes: 1024,
  /** A view's `_meta.ui` in `resources/list` */
  viewMetaBytes: 16 * 2 ** 10,
  /** A URI */
  uriLength: 16_384,
  /** A tenant's connections to servers, on one proxy */
  connectionsPerTenant: 2000,
  /** Entries of a stdio server's `sandbox.hosts` */
  hostsPerSandbox: 100,
  /** Open connections of one running stdio server */
  connectionsPerSandbox: 256,
  /** Cookies that one server sets in one session. Further ones are ignored. */
  cookiesPerSession: 50,
  /** The size of those cookies together */
  cookieBytesPerSession: 8 * 2 ** 10,
  /** Resource subscriptions of a session */
  subscriptionsPerSession: 1000,
  /** Stateless subscription streams of a caller */
  streamsPerSession: 100,
  /** Servers' questions that wait in a session. Past it, the oldest is declined. */
  questionsPerSession: 100,
  /** A caller's open tasks on one proxy */
  openTasksPerCaller: 100,
  /** A caller's open tasks and kept results on one proxy. Results that were fetched make room. */
  taskBytesPerCaller: 64 * 2 ** 20,
  /** All open tasks and kept results in one proxy */
  taskBytesAtOnce: 512 * 2 ** 20,
  /** Servers of a tenant, unless it has a quota */
  serversPerTenant: 500,
  /** Connectors of a tenant */
  connectorsPerTenant: 100,
  /** A connector's working tokens, while replaced ones overlap */
  tokensPerConnector: 10,
  /** A connector's sockets on one proxy: one for each running copy */
  socketsPerConnector: 20,
  /** The sockets of all of a tenant's connectors, on one proxy */
  socketsPerTenant: 200,
  /** Sockets that a connector opens in a minute, on each proxy */
  newSocketsPerMinute: 120,
  /** Each of a server's `tls.ca`, `tls.cert` and `tls.key` */
  pemBytes: 64 * 2 ** 10,
  /** Certificates in a server's `tls.ca` or `tls.cert` */
  certificatesPerField: 20,
  /** Servers with `tls` whose idle connections are kept, in each part of a process */
  tlsPools: 1000,
  /** Toolsets of a tenant */
  toolsetsPerTenant: 100,
  /** Patterns of a toolset */
  patternsPerToolset: 1000,
  /** Those of them that have a wildcard */
  wildcardsPerToolset: 100,
  /** Characters in a query to `search_tools` */
  searchQueryLength: 2000,
  /** Tools in its answer, whatever `limit` asks for */
  searchResults: 50,
  /** Running reports of a tenant, and as many running verifications */
  runningJobsPerTenant: 20,
  /** A caller's sessions on one proxy */
  sessionsPerCaller: 1000,
  /** A tenant's sessions on one proxy */
  sessionsPerTenant: 10_000,
  /** Failed logins a minute from one address, on each proxy. A valid key still works. */
  failedLoginsPerMinute: 100,
  /** The largest body that does not count towards the two totals below */
  smallBodyBytes: 16 * 2 ** 10,
  /** All request bodies in one proxy, or four of the largest size if that is more */
  bodyBytesAtOnce: 256 * 2 ** 20,
  /** All answers in one proxy, at each stage: being read, waiting for a thread, and being sent */
  answerBytesAtOnce: 512 * 2 ** 20,
  /** One message from one proxy to another */
  messageBetweenProxies: 2 ** 20,
  /** All messages on their way from one proxy to others */
  bytesBetweenProxies: 16 * 2 ** 20,
  /** Connections to one API process */
  apiConnections: 2000,
} as const;
