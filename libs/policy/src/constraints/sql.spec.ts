import { describe, expect, it } from '@jest/globals';
import { argumentsSchema } from './index.js';

const READS = ['select', 'show', 'describe', 'explain'];
const checker = (dialect, statements = READS) => {
  const check = argumentsSchema.parse({ x: { sql: { dialect, statements } } });
  return (x) => check({ x });
};
const raw = String.raw;

const cases: { dialect?: string; accepts: string[]; refuses: [string, string][] }[] = [
  {
    accepts: [
      'SELECT id FROM orders ORDER BY id OFFSET 2 ROWS FETCH NEXT 10 ROWS ONLY',
      'SELECT 1 FROM a JOIN b ON a.x IS NOT DISTINCT FROM b.x',
      'SELECT scores[2:4][1] FROM games',
      "SHOW FULL COLUMNS FROM orders LIKE 'c%'",
      'SELECT [unit price] FROM [order details]',
      'WITH a AS MATERIALIZED (SELECT 1) SELECT * FROM a, unnest(x) WITH ORDINALITY',
      'SELECT a FROM t USE INDEX (i) WHERE b = ? LIMIT :first, :count',
      'SELECT o.update, o.delete FROM o',
      'VALUES (1), (2)',
      'EXPLAIN (SELECT 1)',
      // The parser for MySQL and SQLite needs help with these.
      "SHOW GRANTS FOR 'a'@'b'",
      'SELECT CONVERT(`a`, CHAR(10) CHARACTER SET utf8mb4), CONVERT(a, UNSIGNED INTEGER)',
      'SELECT `a` FROM t WHERE a LIKE ? COLLATE utf8mb4_bin',
      "SELECT DATE_ADD(a, INTERVAL '1:2' HOUR_MINUTE)",
      'SELECT `a`, top, qualify FROM t final',
      "SELECT [a] FROM t WHERE b NOT GLOB 'a*'",
      'SELECT * FROM my-project.dataset.t',
    ],
    refuses: [
      ...[
        'SELECT $a$1$a$',
        raw`SELECT 'it\'s'`,
        'SELECT 1 # one',
        'SELECT 1 --one',
        'SELECT 1 /* a /* b */ */',
        "SELECT [it's] FROM t",
        'SELECT [drop date] FROM t',
        "SELECT 1 // '\n; DROP TABLE t; --'",
        'SELECT FROM WHERE',
      ].map((sql): [string, string] => [sql, 'name the `dialect`']),
      ['SELECT NEXT VALUE FOR s', 'sequence'],
      ['SELECT * FROM t WITH (UPDLOCK)', 'lock'],
      ['SELECT * FROM pragma_optimize', 'side effects'],
      ["SELECT \ufeffload_extension('a')", 'unusual spaces'],
      ['SHOW TABLES (1 EXEC p', 'could not be parsed'],
      ['SELECT $1.DELETE t', 'may hold only'],
    ],
  },
  {
    dialect: 'postgresql',
    accepts: [
      raw`SELECT $$;DROP$$, $a$ $$ $A$ ' $a$, E'it\'s; DROP', 'c:\', U&'d\0061', 1_000`,
      "SELECT a # b, c #> '{a}', d ? 'k'\nFROM t /* a /* ; */ DROP */ --delete",
      "SELECT E'a'\n'\\'; DROP TABLE t; --'",
      'SELECT make_interval(days := 1)',
      'TABLE t',
      'SHOW search_path',
      'EXPLAIN (ANALYZE, FORMAT JSON) TABLE t',
    ],
    refuses: [
      [raw`SELECT 'a\'; DROP TABLE t; --'`, 'may hold only'],
      ["SELECT E'a'\n'\\' '; DROP TABLE t; --'", 'may hold only'],
      ['SELECT 1 AS a$$; DROP TABLE t; --$$', 'may hold only'],
      ['SELECT 1 # 2; DROP TABLE t', 'may hold only'],
      ['SELECT 1 --\r; DROP TABLE t', 'line feed'],
      ['SELECT $a$ $A$', 'quote'],
      [raw`SELECT U&"pg_sl\0065ep"(1)`, 'Unicode escapes'],
      ['SELECT * INTO u FROM t', 'INTO'],
      ['SELECT * FROM t FOR KEY SHARE', 'lock'],
      ["SELECT pg_catalog.nextval('s')", 'side effects'],
      ['WITH a AS (MERGE INTO t USING u ON true WHEN MATCHED THEN DO NOTHING) SELECT 1', 'INTO'],
      ["COPY t TO PROGRAM 'a'", 'may hold only'],
      ['DO $$ BEGIN END $$', 'may hold only'],
      ['EXPLAIN ANALYZE EXECUTE p', 'may hold only'],
      ['SELECT `a b` FROM t', 'dialect postgresql'],
    ],
  },
  {
    dialect: 'mysql',
    accepts: [
      raw`SELECT 'it\'s; DROP', "a\"b", 1--1 # it's; DROP`,
      "SELECT `it's; ``a` FROM 2020_sales /* a /* b */",
      'SELECT !(a), a$b FROM t',
      "SELECT * FROM JSON_TABLE(j, '$[*]' COLUMNS (a INT PATH '$.a' DEFAULT '0' ON EMPTY)) x",
      'VALUES ROW(1, 2), ROW(3, 4)',
      'TABLE t LIMIT 1',
      'DESC db.t',
      'DESCRIBE FORMAT=JSON SELECT 1',
    ],
    refuses: [
      [raw`SELECT 'a\''; DROP TABLE t; -- '`, 'may hold only'],
      ["SELECT 1 # '\n; DROP TABLE t; -- '", 'may hold only'],
      ['SELECT 1--1; DROP TABLE t', 'may hold only'],
      ['SELECT 1 /* /* */; DROP TABLE t; -- */', 'may hold only'],
      ['SELECT 1 /*!50000 INTO @a */', 'executable comments'],
      ['SELECT 1 /*M! INTO @a */', 'executable comments'],
      ["SELECT @a. INTO OUTFILE 'a'", 'INTO'],
      ["SELECT 1.e1INTO OUTFILE 'a'", 'letters right after a number'],
      [raw`SELECT \NINTO OUTFILE 'a'`, 'belongs in quotes'],
      ['SELECT @a := 1', 'assign'],
      ['SELECT * FROM t LOCK IN SHARE MODE', 'lock'],
      ['SHOW TABLES WHERE `sleep`(1)', 'side effects'],
      ['SELECT NEXT VALUE FOR s', 'sequence'],
      ['DESCRIBE ANALYZE DELETE FROM t', 'may hold only'],
      ['CALL p()', 'may hold only'],
      ['SELECT1', 'could not be parsed'],
    ],
  },
  {
    dialect: 'sqlite',
    accepts: [
      raw`SELECT [it's; DROP], [update], 'c:\' FROM [t] --delete`,
      'SELECT ?1, :a, @b, $c, CAST(a AS UNSIGNED BIG INT)',
      "SELECT * FROM pragma_table_info('t') WHERE name <> 'fsdir'",
      'EXPLAIN QUERY PLAN SELECT 1',
    ],
    refuses: [
      ["SELECT 1 AS [']; DROP TABLE t; --']", 'may hold only'],
      ["SELECT $a('); DROP TABLE t; --')", 'parameter'],
      ['SELECT [a', 'not closed'],
      ["SELECT [writefile]('a', 'b')", 'side effects'],
      ["SELECT * FROM 'fsdir' WHERE path = '/'", 'side effects'],
      ['PRAGMA writable_schema = 1', 'may hold only'],
      ["ATTACH 'a' AS a", 'may hold only'],
      ['WITH a AS (SELECT 1) REPLACE INTO t SELECT * FROM a', 'may hold only'],
    ],
  },
  {
    dialect: 'tsql',
    accepts: [
      raw`SELECT TOP (5) [a]]; DROP], [set], N'c:\', @delete FROM [dbo].[t] WITH (NOLOCK)`,
      'SELECT * FROM #a JOIN db..t (NOLOCK) ON 1 = 1 /* a /* b */ DROP */',
      'SELECT CASE WHEN a = 1 THEN $1.50 END FROM t ORDER BY a OFFSET 0 ROWS FETCH NEXT 5 ROWS ONLY',
      "SELECT * FROM a INNER MERGE JOIN b ON 1 = 1 OPTION (USE HINT('X'))",
      "SELECT {fn now()}, geography::Point(1, 2, 4326) FROM t FOR XML PATH('')",
      ';WITH a AS (SELECT 1 x) SELECT * FROM a CROSS APPLY OPENJSON(a.x)',
    ],
    refuses: [
      ...[
        'SHUTDOWN',
        'COMMIT',
        'RECONFIGURE',
        'CHECKPOINT',
        'REVERT',
        'EXEC p',
        'show DELETE t',
        'TRUNCATE TABLE t',
        'KILL 55',
        'USE master',
        'SET ROWCOUNT 1',
        "WAITFOR DELAY '1:00'",
        'DISABLE TRIGGER ALL ON t',
        'END CONVERSATION @a',
        '{call p}',
      ].map((more): [string, string] => [`SELECT 1 ${more}`, 'may hold only']),
      ['SELECT 1 RECEIVE * FROM q', 'could not be parsed'],
      ['SELECT 1,\nGO\np', 'GO'],
      ['SELECT 1SHUTDOWN', 'letters right after a number'],
      ['SELECT $1SHUTDOWN', 'letters right after a number'],
      ['SELECT 1\u00a0SHUTDOWN', 'belongs in quotes'],
      ["SELECT 1 AS [a]]']; DROP TABLE t --'", 'may hold only'],
      ["SELECT 1 /* /* */ ' */ DROP TABLE t --'", 'may hold only'],
      ['SELECT * INTO #u FROM t', 'INTO'],
      ['SELECT * FROM t (XLOCK)', 'lock'],
      ["SELECT * FROM OPENROWSET(BULK 'a', SINGLE_BLOB) a", 'side effects'],
      ["SELECT * FROM OPENQUERY(s, 'a')", 'side effects'],
      ['SELECT NEXT VALUE FOR s', 'sequence'],
      ['sp_who', 'may hold only'],
    ],
  },
  {
    dialect: 'bigquery',
    accepts: [
      raw`SELECT r'\d\'; DROP', "a\"b", """a"; DROP""" FROM my-project-123.d.t # it's`,
      "SELECT * EXCEPT (a) REPLACE (1 AS b), '''it's\n;''' FROM `p-1.d.events_*`",
      'SELECT a[OFFSET(0)] FROM t FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP() WHERE b = @b',
    ],
    refuses: [
      ["SELECT ''' ' '''; DROP TABLE t; --'", 'may hold only'],
      [raw`SELECT r'\''; DROP TABLE t; --'`, 'may hold only'],
      ["EXPORT DATA OPTIONS (uri = 'gs://a/*') AS SELECT 1", 'may hold only'],
      ["SELECT 1 |> EXPORT DATA OPTIONS (uri = 'gs://a/*')", 'may hold only'],
      ["SELECT * FROM EXTERNAL_QUERY('c', 'a')", 'side effects'],
      ["SELECT * FROM `\\x45XTERNAL_QUERY`('c', 'a')", 'escapes'],
      ["EXECUTE IMMEDIATE 'a'", 'may hold only'],
      ['#legacySQL\nSELECT 1', 'legacy'],
    ],
  },
  {
    dialect: 'snowflake',
    accepts: [
      raw`SELECT v:update.b[0]::string, $$it's; DROP$$, 'it\'s' FROM t // it's; DROP`,
      "SELECT $1, METADATA$FILENAME FROM @stage/a/b.csv (FILE_FORMAT => 'f')",
      "SELECT * FROM IDENTIFIER('db.s.t'), LATERAL FLATTEN(input => a) QUALIFY rank() OVER () = 1",
      'SHOW TABLES ->> SELECT "name" FROM $1',
      'DESC TABLE t',
      'EXPLAIN USING JSON SELECT 1',
    ],
    refuses: [
      ["SELECT 1 // '\n; DROP TABLE t; --'", 'may hold only'],
      ["SELECT $$'$$; DROP TABLE t; --'", 'may hold only'],
      ['SELECT 1 ->> CALL p()', 'may hold only'],
      ["WITH p AS PROCEDURE () RETURNS int LANGUAGE SQL AS 'a' CALL p()", 'may hold only'],
      ['SELECT SYSTEM$ABORT_SESSION(1)', 'side effects'],
      ['SELECT s.NEXTVAL', 'side effects'],
      ['SELECT * FROM TABLE(GETNEXTVAL(s))', 'side effects'],
      ["SELECT * FROM TABLE(TO_QUERY('a'))", 'side effects'],
      ["SELECT IDENTIFIER('f')(1)", 'IDENTIFIER'],
      ["SELECT IDENTIFIER('s.nextval')", 'IDENTIFIER'],
      ["SELECT $1 FROM @s/a'; DROP TABLE t; --'", 'stage'],
      ['SELECT 1 /* /* */ */', 'nest'],
      ['COPY INTO @s FROM t', 'INTO'],
    ],
  },
];

describe.each(cases)('reading with the dialect $dialect', ({ dialect, accepts, refuses }) => {
  const check = checker(dialect);
  it.each(accepts)('accepts %j', (sql) => expect(check(sql)).toBeUndefined());
  it.each(refuses)('refuses %j', (sql, words) => expect(check(sql)).toContain(words));
});

describe('changes', () => {
  const ALL = [...READS, ...'insert update delete replace create alter drop truncate'.split(' ')];

  it.each([
    [undefined, 'INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING', ['insert']],
    [undefined, 'INSERT t SET a = 1 ON DUPLICATE KEY UPDATE a = 2', ['insert', 'update']],
    [undefined, 'REPLACE INTO t VALUES (1)', ['replace']],
    [undefined, 'CREATE TABLE t (a text PRIMARY KEY) WITHOUT ROWID', ['create']],
    [undefined, "CREATE DEFINER = 'a'@'b' SQL SECURITY INVOKER VIEW v AS SELECT 1", ['create']],
    [undefined, "CREATE USER 'a'@'b'", ['create']],
    [undefined, 'CREATE FUNCTION f() RETURNS INT DETERMINISTIC RETURN 1', ['create']],
    [undefined, 'ALTER TABLE t TRUNCATE PARTITION a, b', ['alter']],
    ['postgresql', 'WITH a AS (DELETE FROM t RETURNING *) SELECT 1', ['select', 'delete']],
    ['postgresql', 'CREATE FUNCTION f() RETURNS int RETURN 1', ['create']],
    ['postgresql', 'EXPLAIN ANALYZE UPDATE t SET a = 1', ['explain', 'update']],
    ['mysql', 'DESC ANALYZE SELECT 1', ['explain', 'select']],
    ['mysql', 'DROP INDEX i ON t ALGORITHM = COPY', ['drop']],
    ['sqlite', 'INSERT OR REPLACE INTO t VALUES (1)', ['insert', 'replace']],
    ['tsql', 'UPDATE [t] SET a = 1', ['update']],
    ['tsql', 'ALTER TABLE t ADD a int', ['alter']],
    ['tsql', 'TRUNCATE TABLE t', ['truncate']],
    ['bigquery', 'DELETE FROM `p.d.t` WHERE true', ['delete']],
    ['snowflake', 'INSERT OVERWRITE INTO t SELECT 1', ['insert', 'delete']],
  ])('in %s, %j needs exactly %j', (dialect, sql, needed) => {
    expect(checker(dialect, needed)(sql)).toBeUndefined();
    for (const kind of needed) {
      const others = ALL.filter((other) => other !== kind);
      expect(checker(dialect, others)(sql)).toContain('may hold only');
    }
  });

  it.each([
    [undefined, "ALTER SYSTEM SET a = 'b'"],
    [undefined, 'CREATE USER a SUPERUSER'],
    [undefined, "CREATE FUNCTION f() RETURNS void LANGUAGE sql AS 'TRUNCATE t'"],
    [undefined, 'CREATE TABLE t (a int) EXEC p'],
    ['postgresql', 'ALTER ROLE a RENAME TO b'],
    ['postgresql', "UPDATE pg_settings SET setting = 'off'"],
    ['postgresql', 'SELECT count(*) insert INTO u FROM t'],
    ['mysql', 'CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO CALL p()'],
    ['tsql', 'INSERT INTO t EXEC p'],
    ['tsql', 'UPDATE t SET a = 1 SET ROWCOUNT 1'],
    ['snowflake', "ALTER SESSION SET a = 'b'"],
    ['snowflake', 'CREATE TASK a AS CALL p()'],
  ])('in %s, no kind allows %j', (dialect, sql) => {
    expect(checker(dialect, ALL)(sql)).toMatch(/^x [a-z]/);
  });
});

it('names the dialects when it is given another', () => {
  const written = { x: { sql: { dialect: 'oracle', statements: ['select'] } } };
  expect(argumentsSchema.safeParse(written).error?.issues).toMatchObject([
    {
      path: ['x', 'sql', 'dialect'],
      message: 'must be one of postgresql, mysql, sqlite, tsql, bigquery, snowflake',
    },
  ]);
});

describe('a statement of an allowed kind', () => {
  it.each([
    [undefined, 'CREATE OR REPLACE DATABASE shop'],
    ['mysql', 'CREATE OR REPLACE TABLE orders (id int)'],
    ['snowflake', 'CREATE OR REPLACE TRANSIENT TABLE orders (id int)'],
    ['bigquery', 'CREATE OR REPLACE TABLE shop.orders AS SELECT 1 AS id'],
  ])('drops no data without `drop`, in %s: %s', (dialect, sql) => {
    expect(checker(dialect, ['create', 'select'])(sql)).toContain('may hold only');
    expect(checker(dialect, ['create', 'select', 'drop'])(sql)).toBeUndefined();
    expect(checker(dialect, ['create'])('CREATE OR REPLACE VIEW v AS SELECT 1')).toBeUndefined();
  });

  it.each([
    'DISABLE TRIGGER ALL ON orders',
    "UPDATETEXT orders.note @p 0 NULL 'x'",
    'USE master',
    'SET IDENTITY_INSERT orders ON',
    'SET XACT_ABORT OFF',
  ])('is not followed by %s, with no dialect', (more) => {
    expect(checker(undefined, ['insert'])(`INSERT INTO orders VALUES (1) ${more}`)).toBeDefined();
  });
});
