import { fstatSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { ApiError } from '#libs/api-client';
import { visible, wholeLines } from '#libs/base/text';
import { Failure } from '../terminal/exit.js';
import { note } from '../terminal/output.js';
import { FaultyFile } from '../terminal/report-failure.js';

export interface PolicyFile {
  /** For messages. */
  readonly name: string;
  readonly source: string;
}

/** Windows PowerShell's `>` writes UTF-16, with its mark. */
const ENCODING_BY_MARK: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

function decode(name: string, bytes: Buffer): string {
  const encoding = ENCODING_BY_MARK[bytes.toString('hex', 0, 2)] ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const [before = ''] = new TextDecoder(encoding).decode(bytes).split('\uFFFD');
    const message = `is not ${encoding.toUpperCase()} here; save it as UTF-8`;
    const fault = { line: before.split(/\r\n?|\n/).length, field: 'the file', message };
    throw new FaultyFile(
      name,
      new ApiError(400, 'invalid_policy', `The file ${message}.`, [fault]),
    );
  }
}

export async function readPolicyFile(path: string): Promise<PolicyFile> {
  const name = path === '-' ? 'stdin' : path;
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch(
    (error: Error) => {
      throw new Failure('usage', `${name} cannot be read: ${error.message}`);
    },
  );
  return { name, source: decode(name, bytes) };
}

/** For `catch`: the faults of a policy are then shown with its file's name. */
export const blame =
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
