import { isObject, type JsonObject } from '#libs/base/json';
import { simplified } from './sql-gaps.js';
import type { Dialect } from './sql-syntax.js';
import { pgQuery, polyglot, type WasmParser } from './sql-wasm.js';

/** A statement's own kind, and those of the changes inside it. What no policy can allow is `other`. */
export type Kinds = readonly string[];

interface Grammar {
  readonly parser: WasmParser;
  statementsOf(tree: unknown): unknown[];
  /** The kind of a node that is a statement. */
  kindOf(type: string, node: JsonObject): string | undefined;
}

const byType = (kinds: Record<string, string>): Map<string, string> =>
  new Map(
    Object.entries(kinds).flatMap(([kind, types]) =>
      types.split(/\s+/).map((type) => [type, kind] as const),
    ),
  );

// Roles and settings are left out.
const POSTGRES_KINDS = byType({
  select: 'SelectStmt ReturnStmt',
  insert: 'InsertStmt',
  update: 'UpdateStmt',
  delete: 'DeleteStmt',
  create: `CreateStmt CreateTableAsStmt IndexStmt ViewStmt CreatedbStmt CreateSchemaStmt
    CreateSeqStmt CreateTrigStmt CreateExtensionStmt CreateEnumStmt CompositeTypeStmt
    CreateRangeStmt CreateDomainStmt CreateStatsStmt DefineStmt`,
  alter: `AlterTableStmt AlterSeqStmt AlterEnumStmt AlterDomainStmt AlterObjectSchemaStmt
    AlterOwnerStmt RenameStmt ReplicaIdentityStmt`,
  drop: 'DropStmt DropdbStmt',
  truncate: 'TruncateStmt',
  show: 'VariableShowStmt',
});

const POSTGRES: Grammar = {
  parser: pgQuery,
  statementsOf: (tree) => (tree as { stmts: { stmt: unknown }[] }).stmts.map(({ stmt }) => stmt),
  kindOf(type, node) {
    if (type === 'intoClause' || node.renameType === 'OBJECT_ROLE') return 'other';
    // The body of any other routine is a string, in which no change would be seen.
    if (type === 'CreateFunctionStmt' && node.sql_body) return 'create';
    return POSTGRES_KINDS.get(type) ?? (/^[A-Z]\w+Stmt$/.test(type) ? 'other' : undefined);
  },
};

// This parser takes any expression for a statement, and keeps what it does not know as `raw` text.
const POLYGLOT_KINDS = byType({
  select: 'select union intersect except subquery values',
  insert: 'insert',
  update: 'update',
  delete: 'delete',
  create: `create_table create_view create_index create_schema create_database create_sequence
    create_trigger create_type`,
  alter: 'alter_table alter_view alter_index alter_sequence',
  drop: `drop_table drop_view drop_index drop_schema drop_database drop_sequence drop_trigger
    drop_type drop_function drop_procedure`,
  truncate: 'truncate truncate_table',
  show: 'show',
  describe: 'describe',
  other: 'merge execute copy',
});

const POLYGLOT: Grammar = {
  parser: polyglot,
  statementsOf: (tree) => tree as unknown[],
  kindOf(type, node) {
    if (type === 'select' && node.into) return 'other';
    if (type === 'command') return 'unknown';
    return type === 'insert' && node.is_replace ? 'replace' : POLYGLOT_KINDS.get(type);
  },
};

const grammarOf = (dialect: Dialect): Grammar => (dialect === 'postgresql' ? POSTGRES : POLYGLOT);

function kindsIn(statement: unknown, grammar: Grammar): string[] {
  const kinds = new Set<string>();
  // A queue, since a chain of ORs or UNIONs is as deep as it is long.
  const nodes = [statement];
  for (const parent of nodes) {
    for (const [type, node] of Object.entries(parent as object)) {
      if (typeof node !== 'object' || node === null) continue;
      nodes.push(node);
      const kind = isObject(node) ? grammar.kindOf(type, node) : undefined;
      if (parent === statement) kinds.add(kind ?? 'unknown');
      else if (kind !== undefined && kind !== 'select') kinds.add(kind);
    }
  }
  return [...kinds];
}

function parseWhole(sql: string, dialect: Dialect): Kinds | undefined {
  const grammar = grammarOf(dialect);
  const tree = grammar.parser.parse(sql, dialect);
  const [statement, ...others] = tree ? grammar.statementsOf(tree) : [];
  if (!isObject(statement) || others.length > 0) return undefined;
  const kinds = kindsIn(statement, grammar);
  return kinds.length === 0 || kinds.includes('unknown') ? undefined : kinds;
}

/** Undefined unless all of `sql` is one known statement. Throws if it is too deep for the parser. */
export function parseStatement(sql: string, dialect: Dialect): Kinds | undefined {
  const kinds = parseWhole(sql, dialect);
  if (kinds) return kinds;
  const simpler = simplified(sql, dialect);
  return simpler === sql ? undefined : parseWhole(simpler, dialect);
}

const SAMPLE = `WITH a AS (SELECT b.c, count(*) AS n, CAST(sum(d) AS decimal) / 2 FROM b JOIN e ON b.c = e.c
  WHERE d IN (1, 2) AND f LIKE 'g' GROUP BY b.c)
  SELECT CASE WHEN n > 1 THEN n END, rank() OVER (ORDER BY n) FROM a ORDER BY n`;
const loaded = new Set<Dialect>();

/**
 * WebAssembly is compiled as it first runs, which on a busy machine would use up a call's time
 * limit. So the parser gets a query and a mistake beforehand.
 */
export function loadParser(dialect: Dialect): void {
  if (loaded.has(dialect)) return;
  for (const sql of [SAMPLE, `${SAMPLE} (`]) parseWhole(sql, dialect);
  loaded.add(dialect);
}
