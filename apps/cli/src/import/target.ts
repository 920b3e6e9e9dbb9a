import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { clip, decodeUtf8 } from '#libs/base/json';
import type { Fields } from './entry-schema.js';
import { isOwnSecret, Unimportable, type Expander } from './expand.js';
import { remoteIn, wordsOf } from './wrappers.js';

type Values = Record<string, string>;

export interface CommandTarget {
  readonly command: string;
  readonly args: string[];
  readonly env: Values;
  readonly sandbox?: { read: string[]; write: string[]; network: boolean };
}

export type ImportedTarget = { readonly url: string; readonly headers: Values } | CommandTarget;

export interface ParsedEntry {
  readonly target: ImportedTarget;
  readonly notes: readonly string[];
  /** Why it is of use only if someone has registered it already. */
  readonly obstacle?: string;
}

const MAX_ENV_FILE_BYTES = 2 ** 20;
const BY_HAND =
  'Register it under this name with its auth or headers (docs/guides/server-accounts.md), and run this again.';

/** What an entry stands for, with its variables resolved. Throws `Unimportable`. */
export function targetOf(fields: Fields, expander: Expander): ParsedEntry {
  const { type, command } = fields;
  const url = fields.url || fields.serverUrl;
  if (type && !/^(stdio|local|sse|http|streamable[-_]?http)$/i.test(type))
    throw new Unimportable(
      `Gatehouse reaches stdio, http and sse servers, and not "${clip(type)}".`,
    );
  if (!type && url && command)
    throw new Unimportable('It has both a url and a command. Give it a type, stdio or http.');

  if (type ? !/^(stdio|local)$/i.test(type) : url) {
    if (!url) throw new Unimportable('It has no url.');
    const login = ['oauth', 'auth', 'headersHelper'].find((key) => fields[key]);
    const target = urlTarget(expander.expand(url), expandAll(fields.headers, expander));
    return {
      target,
      notes: [],
      obstacle: login && `The client signs in for it (${login}). ${BY_HAND}`,
    };
  }
  if (!command) throw new Unimportable(`It has no ${type ? 'command' : 'url and no command'}.`);

  const envFile = fields.envFile && expander.locate(fields.envFile);
  const env = { ...(envFile && readEnvFile(envFile)), ...expandAll(fields.env, expander) };
  const { notes, ...reading } = programTarget(command, env, fields, expander);
  return { ...reading, notes: envFile ? [`It is given values from ${envFile}.`, ...notes] : notes };
}

function programTarget(
  command: string,
  env: Values,
  fields: Fields,
  expander: Expander,
): ParsedEntry {
  const words = wordsOf(command, fields.args ?? []);
  const remote = remoteIn(words);
  if (!remote) return commandTarget(words, env, fields, expander);
  // mcp-remote fills its headers in from the variables that the entry gives it.
  const target = urlTarget(
    expander.expand(remote.url, env),
    expandAll(remote.headers, expander, env),
  );
  const login = remote.options.find((option) => /^--(static-oauth|header-file)/.test(option));
  return {
    target,
    notes: remote.options.map(
      (option) => `The option ${option} of mcp-remote is not carried over.`,
    ),
    obstacle: login && `mcp-remote signs in for it (${login}). ${BY_HAND}`,
  };
}

function expandAll(values: Fields['env'], expander: Expander, own?: Values): Values {
  return Object.fromEntries(
    Object.entries(values ?? {}).flatMap(([name, value]) =>
      value === null ? [] : [[name, expander.expand(value, own)]],
    ),
  );
}

function urlTarget(text: string, given: Values): ImportedTarget {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Unimportable('Its url must start with http:// or https://.');
  if (url.username || url.password)
    throw new Unimportable(
      'Its url holds a user or a password. Put them in an Authorization header.',
    );
  // Gatehouse sets these itself, and refuses them in a registration.
  const headers = Object.entries(given).filter(
    ([name]) => !/^(accept|content-type|mcp-protocol-version)$/i.test(name),
  );
  return { url: url.href, headers: Object.fromEntries(headers) };
}

function commandTarget(
  words: string[],
  env: Values,
  { cwd }: Fields,
  expander: Expander,
): ParsedEntry {
  const [program = '', ...args] = words.map((word) => expander.expand(word));
  // The sandbox has a working directory of its own, where a relative path leads nowhere.
  const base = cwd ? expander.locate(cwd) : expander.scope.workspace[0]?.folder;
  const absolute = (word: string): string => (base ? path.resolve(base, word) : word);
  const script = /(^|\/)(node|python[\d.]*)$/.test(program)
    ? args.findIndex((arg) => !arg.startsWith('-'))
    : -1;
  const isRelative = (arg: string, index: number): boolean =>
    /^\.\.?(\/|$)/.test(arg) || (index === script && /\.([cm]?[jt]s|py)$/.test(arg));
  return {
    target: {
      command: program.includes('/') ? absolute(program) : program,
      args: args.map((arg, index) => (isRelative(arg, index) ? absolute(arg) : arg)),
      env,
    },
    notes: cwd ? ['It will start in an empty folder, and not in its cwd.'] : [],
  };
}

function readEnvFile(file: string): Values {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_ENV_FILE_BYTES)
      throw new Error('it must be a file of at most 1 MiB');
    const text = decodeUtf8(readFileSync(file));
    // /proc/self/environ would read as one variable that holds all the others.
    if (text.includes('\0')) throw new Error('it is not text');
    const entries = Object.entries(parseEnv(text) as Values);
    return Object.fromEntries(entries.filter(([name]) => !isOwnSecret(name)));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new Unimportable(`Its envFile ${file} cannot be read (${code ?? message}).`);
  }
}
