import { CommanderError } from 'commander';
import { ApiError, type Fault } from '#libs/api-client';
import { caAdvice } from './ca-advice.js';
import { EXIT, Failure, type Exit } from './exit.js';
import { note, type Format } from './output.js';
import { safeJson } from './text.js';

/** A refusal whose faults stand in a file. */
export class FaultyFile extends Error {
  constructor(
    readonly file: string,
    readonly refusal: ApiError,
  ) {
    super(refusal.message);
  }
}

interface Ending {
  readonly exit: Exit;
  readonly code: string;
  readonly message: string;
  readonly status?: number;
  readonly file?: string;
  readonly faults?: readonly Fault[];
}

const CODES: Record<Exit, string> = {
  failed: 'failed',
  usage: 'usage',
  credential: 'unauthenticated',
  notFound: 'not_found',
  conflict: 'conflict',
  unavailable: 'unreachable',
};

export function exitOf({ status, code }: ApiError): Exit {
  if (code === 'unreachable' || code === 'unexpected_answer' || status === 429 || status >= 500)
    return 'unavailable';
  if (code === 'invalid_request') return 'usage';
  if (status === 401 || status === 403) return 'credential';
  if (status === 404) return 'notFound';
  return status === 409 || status === 412 ? 'conflict' : 'failed';
}

function adviceOn({ code, cause }: ApiError): string {
  if (code === 'unauthenticated') return ' See `gatehouse login --help`.';
  if (code !== 'unreachable') return '';
  // fetch wraps the reason, such as a refused connection or a certificate that is not trusted.
  const reason = cause instanceof Error && cause.cause instanceof Error ? cause.cause : undefined;
  const advice = caAdvice(reason);
  if (advice) return ` Its certificate is not trusted (${reason?.message}). ${advice}.`;
  return ` Check that it runs there${reason?.message ? ` (${reason.message})` : ''}.`;
}

function endingOf(error: unknown): Ending | undefined {
  if (error instanceof FaultyFile) {
    const ending = endingOf(error.refusal);
    return ending && { ...ending, file: error.file };
  }
  if (error instanceof ApiError) {
    const { status, code, message, faults } = error;
    return { exit: exitOf(error), code, message: message + adviceOn(error), status, faults };
  }
  if (error instanceof Failure)
    return { exit: error.exit, code: CODES[error.exit], message: error.message };
  if (error instanceof CommanderError) {
    const said = error.code === 'commander.help' ? 'name one of the commands' : error.message;
    const message = `${said.replace(/^error: /, '').replaceAll('\n', ' ')} (--help has examples)`;
    return { exit: 'usage', code: 'usage', message };
  }
  if (error instanceof Error && 'syscall' in error && 'path' in error)
    return { exit: 'failed', code: 'failed', message: error.message };
  return undefined;
}

/** The API names its fields, and a server's certificates were given as options. */
const withOptionNames = (message: string): string =>
  message.replace(/(?<=^|; )tls\.(ca|cert|key):/g, '--tls-$1:');

function lineOf({ field, message, line }: Fault, file: string | undefined): string {
  const what = `${field} ${message}`.trim();
  return file ? `${file}:${line ?? 1}: ${what}` : `  ${what}`;
}

/** Says why a command failed. Returns the exit code, or nothing for an error that nobody expected. */
export function reportFailure(error: unknown, { json }: Format): number | undefined {
  const ending = endingOf(error);
  if (!ending) return undefined;
  const { exit, ...details } = ending;
  const { message, file, faults = [] } = details;
  if (json) process.stderr.write(`${safeJson({ error: details })}\n`);
  else if (file && faults.length > 0) for (const fault of faults) note(lineOf(fault, file));
  else {
    note(file ? `${file}: ${message}` : withOptionNames(message));
    // The API's message may hold a fault already.
    for (const fault of faults) if (!message.includes(fault.message)) note(lineOf(fault, file));
  }
  return EXIT[exit];
}
