import path from 'node:path';
import { CommandRefused } from './command.js';
import { isKernelPath, isWithin } from './paths.js';

type Words = readonly string[];

/** The options that may come before the script. Any other could bring code, in some spelling. */
interface Options {
  readonly alone: RegExp;
  /** Options that take a value, as the next word or after `=`, with the values allowed. */
  readonly valued?: readonly (readonly [RegExp, RegExp])[];
}

const NPM_PACKAGE = /^(@\w[\w.-]*\/)?\w[\w.-]*(@[\w.^~+-]+)?$/;
const PYPI_PACKAGE = /^\w[\w.-]*(\[[\w,-]+\])?((@|[=~<>!]=|[<>])[\w.*+,<>=!-]+)?$/;

const NODE: Options = {
  alone: new RegExp(
    `^--(${[
      'no-(warnings|deprecation|addons)',
      'trace-(warnings|deprecation|uncaught)',
      'enable-source-maps|preserve-symlinks(-main)?|use-(openssl|bundled|system)-ca',
      'experimental-(strip-types|transform-types|vm-modules|sqlite|websocket|require-module)',
      'expose-gc|jitless|frozen-intrinsics|disallow-code-generation-from-strings',
      '(max-(old|semi)-space-size|stack-size|max-http-header-size)=\\d+',
      '(disable-warning|unhandled-rejections|dns-result-order)=[\\w-]+',
    ]
      .join('|')
      .replaceAll(/(?<=[a-z)])-/g, '[-_]')})$`,
  ),
};
const PYTHON: Options = {
  alone: /^-([bBEIOPqsSu]+|W(ignore|default|error|once)|Xutf8)$/,
  valued: [
    [/^-W$/, /^(ignore|default|error|once)(::\w+)?$/],
    [/^-X$/, /^(utf8|dev|faulthandler)(=[01])?$/],
  ],
};
const NPX: Options = {
  alone: /^(-y|-q|--(yes|quiet|silent|no-install|offline|prefer-offline|prefer-online))$/,
  valued: [[/^(-p|--package)$/, NPM_PACKAGE]],
};
const UV: Options = {
  alone: /^(-q|--(quiet|offline|isolated|frozen|locked|refresh|no-(cache|sync|project|dev)))$/,
  valued: [
    [/^--(from|with)$/, PYPI_PACKAGE],
    [/^(-p|--python)$/, /^3(\.\d+){0,2}$/],
    [/^--(directory|project)$/, /^\//],
  ],
};

const anyOf = (names: string): RegExp => new RegExp(`^(${names.trim().split(/\s+/).join('|')})$`);

/** Modules that run their arguments or their input. */
const RUNNING_MODULES = anyOf(`
  timeit pdb bdb code codeop cprofile profile profiling trace runpy asyncio idlelib doctest
  unittest test pydoc pickle sqlite3 webbrowser _pyrepl pip pipx ensurepip venv uv ipython
  ipykernel ipykernel_launcher ipdb debugpy coverage fire`);

/** Programs that run their arguments or their input, with any version suffix taken off. */
const RUNNING_PROGRAMS = anyOf(`
  (ba|da|z|k|c|tc|a|fi|pw|xon|tcl)?sh busybox env xargs find exec eval command time timeout nice
  nohup setsid stdbuf sudo su script watch flock [gmn]?awk sed make git node(js)? deno bun bunx
  tsx ts-node.* esno zx shx coffee babel-node cross-env.* dotenv.* concurrently nodemon npm npx
  pnpm pnpx yarn corepack [ibc]?pythonw? pypy pip pipx uv uvx perl ruby irb php lua true false`);

/**
 * Refuses a command that carries its code in its arguments or reads it from its input. What
 * follows the script, module or package belongs to the server and is left alone.
 */
export function vetArguments(program: string, args: Words, folders: Words): void {
  if (args.some((arg) => arg.includes('\0'))) {
    throw new CommandRefused('an argument holds a null byte');
  }
  const name = familyOf(program);
  if (name === 'node' || name === 'nodejs') vetScript(afterOptions(args, NODE)[0], folders);
  else if (name === 'python' || name === 'pypy') vetPython(args, folders);
  else if (name === 'npx') vetPackage(afterOptions(args, NPX)[0], NPM_PACKAGE, folders);
  else if (name === 'uvx') vetPackage(afterOptions(args, UV)[0], PYPI_PACKAGE, folders);
  else if (name === 'uv') vetUv(args, folders);
  else vetScript(afterOptions(args, { alone: /^(?!)/ })[0], folders);
}

/** `/usr/bin/python3.12` is `python`. */
export function familyOf(program: string): string {
  return path
    .basename(program)
    .toLowerCase()
    .replace(/(?<=[a-z])-?\d[\d.]*t?$/, '');
}

function afterOptions(args: Words, options: Options, last?: RegExp): Words {
  let index = 0;
  for (let word = args[0]; word?.startsWith('-') && !last?.test(word); word = args[++index]) {
    if (word === '--') {
      if (args[index + 1]?.startsWith('-')) throw refusedOption(args[index + 1] ?? '');
      return args.slice(index + 1);
    }
    if (options.alone.test(word)) continue;
    const [, name = word, attached] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
    const values = options.valued?.find(([names]) => names.test(name))?.[1];
    if (!values?.test(attached ?? args[++index] ?? '')) throw refusedOption(word);
  }
  return args.slice(index);
}

function refusedOption(word: string): CommandRefused {
  const name = /^(--[\w-]{0,40}|-\w{0,2})/.exec(word)?.[0] ?? '-';
  return new CommandRefused(
    `the option ${name} is not allowed as given: only options that cannot run inline code may come before the script`,
  );
}

/** The runtime's own folders do not count, as they hold scripts that run inline code. */
function vetScript(script: string | undefined, folders: Words): void {
  if (!script) {
    throw new CommandRefused('the command names no script, so it would run code from its input');
  }
  if (
    !path.isAbsolute(script) ||
    isKernelPath(script) ||
    !folders.some((folder) => isWithin(script, folder))
  ) {
    throw new CommandRefused(
      'the script must be an absolute path within a folder of sandbox.read or sandbox.write',
    );
  }
}

function vetPython(args: Words, folders: Words): void {
  const moduleOption = /^-[bBEIOPqsSu]*m(.*)$/s;
  const [first, second] = afterOptions(args, PYTHON, moduleOption);
  const attached = moduleOption.exec(first ?? '')?.[1];
  if (attached === undefined) return vetScript(first, folders);

  const module = attached || second || '';
  if (!/^\w[\w.-]*$/.test(module)) throw new CommandRefused('-m must be followed by a module');
  const [top = ''] = module.toLowerCase().split('.');
  if (RUNNING_MODULES.test(top)) {
    throw new CommandRefused(`the module ${top} is not allowed, as it runs inline code`);
  }
}

function vetPackage(target: string | undefined, form: RegExp, folders: Words): void {
  if (!target) throw new CommandRefused('the command names no package');
  // npx hands this word to a shell, so a path may hold nothing that a shell reads.
  if (/^\/[\w@./+-]+$/.test(target)) vetScript(target, folders);
  else if (!form.test(target)) {
    throw new CommandRefused("the package must be a registry's name, with or without a version");
  }
  const name = familyOf(target.replace(/(?<=[^/])[@[=~<>!].*$/, ''));
  if (!target.startsWith('@') && RUNNING_PROGRAMS.test(name)) {
    throw new CommandRefused(`a runner may not start ${name}, as it runs inline code`);
  }
}

function vetUv(args: Words, folders: Words): void {
  const [verb, ...rest] = afterOptions(args, UV);
  if (verb === 'tool' && rest[0] === 'run') return vetArguments('uvx', rest.slice(1), folders);
  if (verb !== 'run') throw new CommandRefused('uv is allowed only as "uv run" or "uv tool run"');

  const words = afterOptions(rest, UV, /^-m$/);
  if (words[0] === '-m') vetPython(words, folders);
  else if (/^python[\d.]*$/.test(words[0] ?? '')) vetPython(words.slice(1), folders);
  // A script below the project's folder, or a program that the project installs.
  else vetPackage(words[0], /^\w[\w.-]*(\/\w[\w.-]*)*$/, folders);
}
