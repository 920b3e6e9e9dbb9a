import path from 'node:path';

/** A lib may import only the libs before it, so libs can form no cycle. */
const LIBS = [
  'text',
  'lean',
  'client',
  'json',
  'units',
  'config',
  'log',
  'inbound',
  'inspect',
  'constraints',
  'schemas',
  'policy',
  'decide',
  'evidence',
  'storage',
  'embedded',
  'db',
  'quotas',
  'keys',
  'state',
  'queue',
  'egress',
  'telemetry',
  'sandbox',
  'mcp',
  'audit',
  'identity',
  'logins',
  'accounts',
  'servers',
  'approvals',
  'webhooks',
  'rotation',
  'reports',
  'siem',
  'retention',
];

/** Libs that do no I/O, and the only modules that they may import. */
const PURE_LIBS = [
  'text',
  'lean',
  'json',
  'units',
  'inspect',
  'constraints',
  'schemas',
  'policy',
  'decide',
];
const PURE_MODULES =
  /^(node:(vm|querystring|crypto)|lru-cache|zod|yaml|strip-json-comments|re2js|unbash|email-addresses|(ajv|@bufbuild\/cel)(\/.*)?)$/;
const IO_GLOBALS = ['fetch', 'process', 'console', 'WebSocket'];

const ROOT = path.join(import.meta.dirname, '..');

function placeOf(file) {
  const [area, name] = path.relative(ROOT, file).split(path.sep);
  return { area, name };
}

const isPure = (place) => place.area === 'libs' && PURE_LIBS.includes(place.name);

function objection(file, specifier) {
  const from = placeOf(file);
  if (from.area !== 'apps' && from.area !== 'libs') return undefined;

  if (specifier.startsWith('.')) {
    const to = placeOf(path.resolve(path.dirname(file), specifier));
    if (to.area === from.area && to.name === from.name) return undefined;
    if (from.area === 'apps' && from.name === 'cli' && to.area === 'apps') return undefined;
    if (from.area === 'libs' && from.name === 'db' && to.area === 'migrations') return undefined;
    return 'Apps and libs reach each other only through #libs/*; the CLI alone starts the apps.';
  }

  const lib = /^#libs\/(.+)$/.exec(specifier)?.[1];
  if (from.area === 'libs' && lib) {
    if (!LIBS.slice(0, Math.max(0, LIBS.indexOf(from.name))).includes(lib)) {
      return `${from.name} may import only the libs listed before it in tools/eslint-boundaries.js.`;
    }
  }
  if (isPure(from) && !(lib ? PURE_LIBS.includes(lib) : PURE_MODULES.test(specifier))) {
    return `${from.name} does no I/O, so it may not import ${specifier}.`;
  }
  return undefined;
}

export const boundaries = {
  create(context) {
    const checkImport = ({ source }) => {
      if (typeof source?.value !== 'string') return;
      const message = objection(context.filename, source.value);
      if (message) context.report({ node: source, message });
    };
    const checkGlobals = (program) => {
      if (!isPure(placeOf(context.filename))) return;
      const scope = context.sourceCode.getScope(program);
      for (const name of IO_GLOBALS) {
        for (const { identifier } of scope.set.get(name)?.references ?? []) {
          context.report({
            node: identifier,
            message: `This lib does no I/O, so it may not use ${name}.`,
          });
        }
      }
    };
    return {
      ImportDeclaration: checkImport,
      ImportExpression: checkImport,
      ExportAllDeclaration: checkImport,
      ExportNamedDeclaration: checkImport,
      Program: checkGlobals,
    };
  },
};
