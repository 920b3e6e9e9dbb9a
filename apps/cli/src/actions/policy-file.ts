import { fstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { ApiError } from '#libs/api-client';
import { NOT_UTF8, visible, wholeLines } from '#libs/base/text';
import { Failure } from '../terminal/exit.js';
import { note } from '../terminal/output.js';
import { FaultyFile } from '../terminal/report-failure.js';

export interface PolicyFile {
  /** For messages. */
  readonly name: string;
  readonly source: string;
}

export async function readPolicyFile(path: string): Promise<PolicyFile> {
  const name = path === '-' ? 'stdin' : path;
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch(
    (error: Error) => {
      throw new Failure('usage', `${name} cannot be read: ${error.message}`);
    },
  );
  try {
    return { name, source: new TextDecoder('utf-8', { fatal: true }).decode(bytes) };
  } catch {
    throw new FaultyFile(name, new ApiError(400, 'invalid_policy', `The file ${NOT_UTF8}.`));
  }
}

/** For `catch`: the faults of a policy are then shown with its file's name. */
export const withFileName =
  (file: PolicyFile | undefined) =>
  (error: unknown): never => {
    const isInFile =
      error instanceof ApiError && ['invalid_policy', 'body_too_large'].includes(error.code);
    throw file && isInFile ? new FaultyFile(file.name, error) : error;
  };

/** A file gets the policy exactly, as it may be applied again. Anything else may end on a terminal. */
export function printPolicy(source: string): void {
  const text = wholeLines(source);
  const shown = fstatSync(process.stdout.fd).isFile() ? text : visible(text);
  process.stdout.write(shown);
  if (shown !== text)
    note(
      'Warning: invisible characters are spelt out as <U+…>. For the exact text, redirect to a file.',
    );
}
