import { listed, type Violation } from './check.js';
import type { Dialect } from './sql-syntax.js';
import { bareAt, type Token } from './sql-tokens.js';

const anyOf = (names: string): RegExp =>
  new RegExp(`^(?:${names.trim().split(/\s+/).join('|').replaceAll('*', '\\w*')})$`);

/** These write, wait, lock, reach files or the network, or run SQL that is given as text. */
const POSTGRES_FUNCTIONS = anyOf(`
  nextval setval set_config setseed dblink* query_to_xml* cursor_to_xml* ts_stat ts_rewrite
  crosstab\\d? connectby lo_(?:import|export|unlink|creat|create|put|open|from_bytea|truncate*)
  lowrite pg_sleep* pg_read_* pg_ls_* pg_stat_file pg_file_* pg_logdir_ls pg_advisory_*
  pg_try_advisory_* pg_terminate_backend pg_cancel_backend pg_reload_conf pg_rotate_logfile*
  pg_notify pg_promote pg_switch_* pg_create_* pg_drop_* pg_copy_* pg_logical_* pg_log_*
  pg_replication_(?:origin_(?!status)*|slot_advance) pg_backup_* pg_start_backup pg_stop_backup
  pg_wal_replay_* pg_stat_reset* pg_stat_statements_reset pg_import_system_collations
  pg_export_snapshot pg_prewarm brin_summarize_* brin_desummarize_* gin_clean_pending_list
  pg_(?:restore|clear)_*_stats pg_sync_replication_slots pg_truncate_visibility_map heap_force_*
  pg_background_launch`);

/** Refused in every dialect, so that naming one never lets a function through. */
const OTHER_FUNCTIONS = anyOf(`
  sleep benchmark load_file get_lock release_lock release_all_locks sys_exec sys_eval
  master_pos_wait source_pos_wait master_gtid_wait wait_for_executed_gtid_set
  wait_until_sql_thread_after_gtids group_replication_* asynchronous_connection_failover_*
  keyring_key_* service_(?:get|release)_* spider_*direct_sql
  load_extension readfile writefile edit eval fsdir zipfile fts3_tokenizer pragma_optimize
  http http_(?:get|post|put|patch|delete|head)
  xp_* openrowset opendatasource openquery exec execute fn_xe_*_read_file fn_trace_gettable
  fn_get_audit_file* fn_dump_dblog dm_os_file_exists dm_os_enumerate_filesystem
  external_query external_object_transform getnextval to_query system\\$.*`);

/** SQLite also runs these as tables, with no parentheses. */
const TABLE_FUNCTIONS = anyOf('pragma_optimize fsdir');

/** Reserved words that change something wherever they stand, as in a CTE or an upsert. */
const CHANGING_WORDS = anyOf('insert update delete create alter drop grant');

/** T-SQL needs no semicolon, so each of these reserved words starts a statement wherever it stands. */
const TSQL_STATEMENTS = anyOf(`
  add backup begin break bulk checkpoint close commit continue dbcc deallocate declare deny dump end
  exec execute fetch goto kill load merge open print raiserror readtext reconfigure restore return
  revert revoke rollback save set setuser shutdown trigger truncate updatetext use waitfor while
  writetext`);
const TSQL_LOCKS = anyOf('updlock xlock tablock tablockx holdlock serializable repeatableread');
const ODBC_LITERALS = anyOf('fn d t ts guid oj escape');

const SIDE_EFFECT = 'must not call a function that has side effects';
const LOCK = 'must not lock rows';
export const onlyKinds = (allowed: readonly string[]): string =>
  `may hold only ${listed(allowed)} statements`;

/** As a database might look a function up: without its schema, accents, width or padding. */
const functionName = (name: string): string =>
  name
    .slice(name.lastIndexOf('.') + 1)
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .trimEnd();

function callEffect(tokens: readonly Token[], at: number): Violation {
  const [before, after, next] = [-1, 1, 2].map((offset) => bareAt(tokens, at + offset));
  const isCall = after === '(' || (after === ']' && next === '(');
  const name = tokens[at]?.name ?? '';
  if (TABLE_FUNCTIONS.test(name) && /^(?:from|join|in|[,.([])$/.test(before ?? ''))
    return SIDE_EFFECT;
  // PostgreSQL also reads (5).pg_sleep as a call, and Snowflake has sequence.nextval.
  if ((isCall || before === '.') && POSTGRES_FUNCTIONS.test(functionName(name))) return SIDE_EFFECT;
  return isCall && OTHER_FUNCTIONS.test(functionName(name)) ? SIDE_EFFECT : undefined;
}

function clauseEffect(tokens: readonly Token[], at: number, allowed: readonly string[]): Violation {
  const bare = (offset: number): string => bareAt(tokens, at + offset);
  const [first, before, name, after] = [bareAt(tokens, 0), bare(-1), bare(0), bare(1)];
  const opensInsert = (): boolean =>
    /(?:^|[()]|explain|analyze) *(?:insert(?: or \w+| ignore| overwrite)?|replace)$/.test(
      [-4, -3, -2, -1].map(bare).join(' '),
    );

  if (name === 'into' && !opensInsert()) return 'must not write its result anywhere with INTO';
  if (name === 'for' && /^(?:update|share|no|key)$/.test(after)) return LOCK;
  if (name === 'lock' && after === 'in') return LOCK;
  if (name === 'next' && after === 'value' && bare(2) === 'for')
    return 'must not advance a sequence';
  if (before === 'insert' && name === 'overwrite' && !allowed.includes('delete')) {
    return onlyKinds(allowed);
  }
  const dropsData = /^(?:table|database|schema)$/.test(
    /^(?:temp|temporary|transient|external|dynamic)$/.test(after) ? bare(2) : after,
  );
  if (
    before === 'or' &&
    name === 'replace' &&
    first === 'create' &&
    dropsData &&
    !allowed.includes('drop')
  )
    return onlyKinds(allowed);
  // INSERT() and REPLACE() are string functions; ON DELETE and SHOW CREATE change nothing.
  const changes =
    (CHANGING_WORDS.test(name) && !(name === 'insert' && after === '(')) ||
    (name === 'replace' &&
      after !== '(' &&
      (before === 'or' || after === 'into') &&
      first !== 'create');
  const isClause =
    (before === 'show' && at === 1) || (before === 'on' && /^(?:create|alter)$/.test(first));
  return changes && !isClause && !allowed.includes(name) ? onlyKinds(allowed) : undefined;
}

function tsqlEffect(tokens: readonly Token[], allowed: readonly string[]): Violation {
  const isDefinition = /^(?:create|alter|drop)$/.test(bareAt(tokens, 0));
  let [cases, updates] = [0, 0];
  for (const [at, token] of tokens.entries()) {
    const [before = '', name = '', after = ''] = [-1, 0, 1].map((by) => bareAt(tokens, at + by));
    if (TSQL_LOCKS.test(token.name) && !/^\s*'/.test(token.text)) return LOCK;
    // Drivers turn {call name} into EXEC, and tools start a new batch at a line that says GO.
    if (name === '{' && !ODBC_LITERALS.test(after)) return onlyKinds(allowed);
    if (name === 'go' && token.text.startsWith('\n'))
      return 'must not be split into batches with GO';
    if (name === 'case') cases++;
    if (name === 'update') updates++;
    const isClause =
      (name === 'end' && cases-- > 0) ||
      (name === 'set' &&
        (updates-- > 0 || (isDefinition && /^(?:null|default|\()$/.test(after)))) ||
      (name === 'fetch' && /^rows?$/.test(before)) ||
      (name === 'merge' && /^(?:join|union)$/.test(after)) ||
      (name === 'use' && /^[(,]$/.test(before)) ||
      (name === 'add' && bareAt(tokens, 0) === 'alter') ||
      (name === 'trigger' && before === 'drop') ||
      (name === 'truncate' && allowed.includes(name));
    if (TSQL_STATEMENTS.test(name) && !isClause) return onlyKinds(allowed);
  }
  return undefined;
}

type DialectEffect = (tokens: readonly Token[], allowed: readonly string[]) => Violation;

const has = (tokens: readonly Token[], word: string, next: RegExp): boolean =>
  tokens.some((_, at) => bareAt(tokens, at) === word && next.test(bareAt(tokens, at + 1)));

/** It could turn `standard_conforming_strings` off, and with that change how strings are read. */
const settingsEffect: DialectEffect = (tokens) =>
  has(tokens, 'update', /^/) && tokens.some(({ name }) => name === 'pg_settings')
    ? 'must not change settings'
    : undefined;

const DIALECT_EFFECTS: Partial<Record<Dialect, DialectEffect>> = {
  postgresql: settingsEffect,
  tsql: tsqlEffect,
  bigquery: (tokens, allowed) =>
    has(tokens, 'export', /^(?:data|model)$/) && has(tokens, 'options', /^\($/)
      ? onlyKinds(allowed)
      : undefined,
  snowflake(tokens, allowed) {
    if (has(tokens, 'as', /^procedure$/) && has(tokens, 'call', /^/)) return onlyKinds(allowed);
    // IDENTIFIER('name') could stand for any function or sequence.
    const hidesName = tokens.some(({ name }, at) => {
      if (name !== 'identifier' || bareAt(tokens, at + 1) !== '(') return false;
      const isPlain =
        /^[\w."]+$/.test(tokens[at + 2]?.name ?? '') && !/nextval/.test(tokens[at + 2]?.name ?? '');
      const isWhole = bareAt(tokens, at + 3) === ')' && bareAt(tokens, at + 4) !== '(';
      return !(isPlain && isWhole);
    });
    return hidesName
      ? 'may use IDENTIFIER() only for the plain name of a table or column'
      : undefined;
  },
};

const TSQL_COMMANDS = anyOf(
  `exec execute shutdown kill dbcc backup restore waitfor deny revoke reconfigure bulk disable enable use
  updatetext writetext setuser checkpoint rollback commit merge`,
);

/** A rule with no dialect may stand before SQL Server, which would run these as statements. */
export const mayHideTsql = (tokens: readonly Token[]): boolean =>
  has(tokens, 'truncate', /^table$/) ||
  (!has(tokens, 'update', /^/) &&
    /^(?:insert|replace)$/.test(bareAt(tokens, 0)) &&
    has(tokens, ')', /^set$/)) ||
  tokens.some((_, at) => TSQL_COMMANDS.test(bareAt(tokens, at)));

/** The parser for MySQL and SQLite also takes T-SQL's hints. */
const sharedEffect: DialectEffect = (tokens, allowed) =>
  has(tokens, 'with', /^\($/) && tokens.some(({ name }) => TSQL_LOCKS.test(name))
    ? LOCK
    : settingsEffect(tokens, allowed);

/**
 * What a statement does besides what its first word says. `allowed` holds statement kinds. It reads
 * tokens, so nothing depends on what a parser makes of them.
 */
export function sideEffect(
  tokens: readonly Token[],
  allowed: readonly string[],
  dialect?: Dialect,
): Violation {
  for (const [at, { kind }] of tokens.entries()) {
    if (kind === 'other') continue;
    const objection = callEffect(tokens, at) ?? clauseEffect(tokens, at, allowed);
    if (objection) return objection;
  }
  return (dialect ? DIALECT_EFFECTS[dialect] : sharedEffect)?.(tokens, allowed);
}
