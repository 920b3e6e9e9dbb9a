/** A lib may import only the libs before it. A lib that is not listed may import none, and none may import it. */
const LIBS = [
  'base',
  'contracts',
  'detectors',
  'search',
  'policy',
  'platform',
  'database',
  'keyring',
  'tunnel',
  'mcp',
  'audit',
  'auth',
  'upstreams',
  'approvals',
  'check-state',
  'exports',
  'retention',
  'key-rotation',
  'nest',
];

/** The console bundles the API's client, so it stands apart: it imports only these, and only the importer imports it. */
const CLIENT_LIBS = ['base', 'contracts', 'api-client'];

/** These libs do no I/O. ESLint keeps them from the globals that would. */
export const PURE_LIBS = ['base', 'contracts', 'detectors', 'search', 'policy'];
const PURE_BUILT_INS = ['crypto', 'querystring', 'timers/promises', 'vm'];
const PURE_PACKAGES = [
  '@bufbuild/cel',
  'ajv',
  'email-addresses',
  'lru-cache',
  're2js',
  'stemmer',
  'strip-json-comments',
  'unbash',
  'yaml',
  'zod',
];

/** The proxy's folders and top files, along the path of a request. Each imports only those after it. */
const PROXY = [
  'main',
  'drain',
  'connectors',
  'serve',
  'pipeline',
  'methods',
  'http',
  'authentication',
  'tasks',
  'forwarding',
  'decision',
  'recording',
  'rejection',
  'refusal',
  'request',
  'services',
  'task-store',
  'sessions',
  'upstream',
  'masking',
  'exchange',
  'telemetry',
  'tenants',
  'threads',
  'step',
];

const anyOf = (names) => `(?:${names.join('|')})`;
const inProxy = (names) => `^apps/proxy/src/${anyOf(names)}[./]`;
const forbid = (name, comment, from, to) => ({ name, comment, severity: 'error', from, to });
const importsOnly = (lib, allowed) =>
  forbid(
    'lib-order',
    'A lib imports only the libs before it in .dependency-cruiser.js.',
    { path: `^libs/${lib}/` },
    { path: '^libs/', pathNot: `^libs/${anyOf(allowed)}/` },
  );

export default {
  forbidden: [
    forbid('no-cycle', 'Move what both files need into a third.', {}, { circular: true }),
    forbid(
      'resolvable',
      'No rule can judge an import that leads nowhere.',
      {},
      { couldNotResolve: true },
    ),
    ...LIBS.map((lib, index) => importsOnly(lib, LIBS.slice(0, index + 1))),
    importsOnly('api-client', CLIENT_LIBS),
    importsOnly('import', [...CLIENT_LIBS, 'detectors', 'import']),
    forbid(
      'lib-listed',
      'Give a new lib its place in .dependency-cruiser.js.',
      { path: '^libs/([^/]+)/', pathNot: `^libs/${anyOf([...LIBS, ...CLIENT_LIBS, 'import'])}/` },
      { path: '^libs/', pathNot: '^libs/$1/' },
    ),
    ...PROXY.map((part, index) =>
      forbid(
        'proxy-order',
        "A part of the proxy imports only those after it in .dependency-cruiser.js. Take a small interface in place of an earlier part's type.",
        { path: inProxy([part]) },
        { path: '^apps/proxy/', pathNot: inProxy(PROXY.slice(index)) },
      ),
    ),
    forbid(
      'entry-points',
      'Import a lib as #libs/NAME or #libs/NAME/PART.',
      { path: '^((?:apps|libs)/[^/]+)/' },
      { path: '^libs/', pathNot: '^$1/', dependencyTypesNot: ['aliased-subpath-import'] },
    ),
    forbid(
      'apps-apart',
      'Share code through a lib. Only the CLI, which starts the apps, imports them.',
      { path: '^((?:apps|libs)/[^/]+)/', pathNot: '^apps/cli/' },
      { path: '^apps/', pathNot: '^$1/' },
    ),
    forbid(
      'nest-contained',
      'Only the API and the worker load NestJS: the proxy must stay small and quick to start.',
      { path: '^(apps|libs)/', pathNot: '^(apps/api|apps/worker|libs/nest)/' },
      { path: ['^libs/nest/', '(^|/)node_modules/@nestjs/'] },
    ),
    forbid(
      'shipped-only',
      'Tools and tests are not in the package.',
      { path: '^(apps|libs|migrations)/' },
      { path: '^(tools|test)/' },
    ),
    forbid(
      'migrations-private',
      'Only the database lib runs migrations.',
      { path: '^(apps|libs)/', pathNot: '^libs/database/' },
      { path: '^migrations/' },
    ),
    forbid(
      'pure-libs',
      'This lib does no I/O. If the module does none either, list it in .dependency-cruiser.js.',
      // Reading a parser's own file is an import, in effect.
      { path: `^libs/${anyOf(PURE_LIBS)}/`, pathNot: '/constraints/sql-wasm\\.ts$' },
      {
        pathNot: [
          `^libs/${anyOf(PURE_LIBS)}/`,
          `^${anyOf(PURE_BUILT_INS)}$`,
          `(^|/)node_modules/${anyOf(PURE_PACKAGES)}/`,
        ],
      },
    ),
    forbid(
      'pure-libs',
      'This file may only load its parsers.',
      { path: '/constraints/sql-wasm\\.ts$' },
      { pathNot: ['^(fs|module)$', '(^|/)node_modules/(libpg-query|@polyglot-sql/sdk)/'] },
    ),
  ],
  options: {
    // Imports of types count too.
    tsPreCompilationDeps: true,
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.spec\\.ts$' },
    // The condition "types" leads #libs/* to the sources, where Node goes to dist/.
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['types', 'import', 'node', 'default'],
      mainFields: ['main', 'types'],
    },
    skipAnalysisNotInRules: true,
  },
};
