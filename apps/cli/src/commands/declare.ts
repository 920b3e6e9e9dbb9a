import { InvalidArgumentError, Option, type Command, type CommanderError } from 'commander';
import { endQuietlyOnClosedPipe } from '../terminal/output.js';
import { DECISION_WORDS } from '../terminal/text.js';

/** The options that every command on a tenant has. */
export interface Common {
  readonly json?: boolean;
  readonly tenant?: string;
}

export interface Confirmed extends Common {
  readonly yes?: boolean;
}

export interface Period extends Common {
  readonly from?: string;
  readonly to?: string;
}

export const YES = ['-y, --yes', 'do not ask for confirmation'] as const;
export const REASON = ['--reason <text>', 'why, for the audit log'] as const;
export const FROM = [
  '--from <time>',
  'a date, an ISO 8601 time, or an age such as 7d',
  moment,
] as const;
export const TO = ['--to <time>', 'the end of the period, in the same forms', moment] as const;

export const withExamples = (command: Command, examples: readonly string[]): Command =>
  command.addHelpText('after', `\nExamples:\n${examples.map((line) => `  ${line}`).join('\n')}`);

function throwUsageError(error: CommanderError): void {
  if (error.exitCode !== 0) throw error;
}

/** Wrong usage is thrown, and gets its own exit code. Commands that are added later inherit this. */
export const throwingUsage = (command: Command): Command =>
  command
    .exitOverride(throwUsageError)
    .configureOutput({ outputError: () => undefined })
    .showHelpAfterError(false);

/** A command that holds others. */
export const group = (
  parent: Command,
  usage: string,
  description: string,
  examples: readonly string[],
): Command => withExamples(throwingUsage(parent.command(usage).description(description)), examples);

/** A command with `--json`. Its action must import its work, so that the help stays quick. */
export const jsonCommand: typeof group = (...declaration) =>
  group(...declaration)
    .option('--json', 'print JSON, for scripts')
    .hook('preAction', endQuietlyOnClosedPipe);

/** A command that acts on a tenant, through `signedIn`. */
export const tenantCommand: typeof group = (...declaration) =>
  jsonCommand(...declaration).option('--tenant <slug>', 'another tenant than the one in use');

type Action = (...input: never[]) => Promise<void>;

/** Actions by name, from a module that is loaded only when one of them runs. */
export const lazily =
  <Module extends Record<keyof Module, Action>>(load: () => Promise<Module>) =>
  (name: keyof Module) =>
  async (...input: unknown[]): Promise<void> =>
    (await load())[name](...(input as never[]));

/** For an option that may be repeated. */
export const each = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** For an option that may be repeated, or list its values with commas. */
export const commaList = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean),
];

export function wholeNumber(value: string): number {
  if (!/^\d{1,15}$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** An age becomes a time. What begins like a date is for the API to judge. */
function moment(value: string): string {
  const [, count, unit = ''] = /^(\d{1,4})([smhd])$/.exec(value) ?? [];
  const size = UNIT_MS[unit];
  if (size) return new Date(Date.now() - Number(count) * size).toISOString();
  if (/^\s*\d{4}-/.test(value)) return value;
  throw new InvalidArgumentError(
    'It must be an age such as 30m, 12h or 1d, or ISO 8601 such as 2026-03-04 or 2026-03-04T09:30:00Z.',
  );
}

/** An option for a decision. It takes the word that is printed, or the API's, and gives the API's. */
export const decisionOption = (flags: string, description: string): Option =>
  new Option(flags, `${description}: allowed, refused or held`).argParser((value) => {
    const found = Object.entries(DECISION_WORDS).find((words) => words.includes(value));
    if (found) return found[0];
    throw new InvalidArgumentError('It must be allowed, refused or held (or allow, deny or hold).');
  });

export const limit = (byDefault: number): Option =>
  new Option('-n, --limit <count>', 'how many to show').argParser(wholeNumber).default(byDefault);

export const HEADER = [
  '--header <name[:value]>',
  'without a value, it is asked for or read from stdin',
  each,
] as const;
export const HEADER_FROM = [
  '--header-from <name=variable>',
  "a header with a variable's value",
  each,
] as const;
