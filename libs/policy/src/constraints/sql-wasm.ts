import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

// Both packages' own wrappers start asynchronously, and keep an instance that a time limit has cut
// short. Constraints are synchronous, so the WebAssembly of their pinned versions is called directly.

declare const WebAssembly: {
  Module: {
    new (bytes: Uint8Array): object;
    imports(module: object): { module: string; name: string }[];
  };
  Instance: new (module: object, imports: object) => { exports: unknown };
};

const require = createRequire(import.meta.url);

/** Gives the syntax tree as JSON, or nothing for a syntax error. Throws if it runs out of stack. */
type Parse = (sql: string, dialect: string) => string | undefined;

export class WasmParser {
  private module: object | undefined;
  private idle: Parse | undefined;

  constructor(
    private readonly file: string,
    private readonly instantiate: (module: object) => Parse,
  ) {}

  private load(): object {
    return (this.module ??= new WebAssembly.Module(readFileSync(require.resolve(this.file))));
  }

  parse(sql: string, dialect: string): unknown {
    const parse = this.idle ?? this.instantiate(this.load());
    // A trap or a time limit leaves an instance corrupt, so only one that returns is used again.
    this.idle = undefined;
    const json = parse(sql, dialect);
    this.idle = parse;
    return json === undefined ? undefined : JSON.parse(json);
  }
}

interface PgQueryExports {
  readonly HEAPU8: Uint8Array;
  getValue(address: number, type: 'i32'): number;
  UTF8ToString(address: number): string;
  _malloc(size: number): number;
  _free(address: number): void;
  _wasm_parse_query_raw(sql: number): number;
  _wasm_free_parse_result(result: number): void;
}

export const pgQuery = new WasmParser('libpg-query/wasm/libpg-query.wasm', (compiledWasm) => {
  const start = require('libpg-query/wasm/libpg-query.js') as (into: object) => Promise<unknown>;
  const wasm = { compiledWasm } as unknown as PgQueryExports;
  // Given a compiled module, it has filled in the object by the time it returns, or the calls below throw.
  start(wasm).catch(() => undefined);
  return (sql) => {
    const bytes = Buffer.from(`${sql}\0`);
    const input = wasm._malloc(bytes.length);
    wasm.HEAPU8.set(bytes, input);
    // A PgQueryParseResult: the tree, what went to stderr, and the error.
    const result = wasm._wasm_parse_query_raw(input);
    const failed = wasm.getValue(result + 8, 'i32') !== 0;
    const json = failed ? undefined : wasm.UTF8ToString(wasm.getValue(result, 'i32'));
    wasm._wasm_free_parse_result(result);
    wasm._free(input);
    return json;
  };
});

interface PolyglotExports {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly __wbindgen_export: (size: number, alignment: number) => number;
  readonly __wbindgen_export4: (address: number, size: number, alignment: number) => void;
  readonly parse: (result: number, ...sqlAndDialect: number[]) => void;
}

function panic(): never {
  throw new Error('the SQL parser panicked');
}

export const polyglot = new WasmParser('@polyglot-sql/sdk/polyglot_sql.wasm', (module) => {
  // `parse` takes and gives text, so it calls back only to report a panic.
  const imports: Record<string, Record<string, () => never>> = {};
  for (const needed of WebAssembly.Module.imports(module)) {
    (imports[needed.module] ??= {})[needed.name] = panic;
  }
  const wasm = new WebAssembly.Instance(module, imports).exports as PolyglotExports;
  const { memory, __wbindgen_export: allocate, __wbindgen_export4: free } = wasm;
  const result = allocate(8, 4);
  const handOver = (text: string): number[] => {
    const bytes = Buffer.from(text);
    const address = allocate(bytes.length, 1);
    new Uint8Array(memory.buffer).set(bytes, address);
    return [address, bytes.length];
  };
  return (sql, dialect) => {
    wasm.parse(result, ...handOver(sql), ...handOver(dialect));
    const [address = 0, length = 0] = new Uint32Array(memory.buffer, result, 2);
    const answer = Buffer.from(memory.buffer, address, length).toString();
    free(address, length, 1);
    const { ast, error } = JSON.parse(answer) as { ast: string | null; error: string | null };
    if (error && /\bE_GUARD_\w+: value/.test(error)) throw new RangeError('nested too deeply');
    return ast ?? undefined;
  };
});
