import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import {
  DEFAULT_THRESHOLDS,
  findPlaceholder,
  inspectAnswer,
  inspectArguments,
  Masker,
  threatScore,
} from '#libs/detectors';
import { holdTo } from '../target.js';

export const UNANNOTATED = { readOnly: false, destructive: true, openWorld: true };
const WRITE_FILE = {
  type: 'object',
  properties: { path: { type: 'string' }, content: { type: 'string' } },
  required: ['path', 'content'],
};
/** A larger file does not fit in a message. */
const LARGEST = 8 * 2 ** 20;
const LINES_SHOWN = 5;

interface Read {
  /** The text as the client gets it. */
  readonly text: string;
  readonly secrets: string[];
  readonly isMarked: boolean;
}

/** What inspection makes of a tool's result with this text. */
export function read(text: string): Read {
  const sent = { jsonrpc: '2.0', id: 1, result: { content: [{ type: 'text', text }] } };
  const { json, secrets, injection } = inspectAnswer(JSON.stringify(sent), new Masker('key'));
  const [part] = (JSON.parse(json) as typeof sent).result.content;
  return { text: part?.text ?? '', secrets, isMarked: injection.length > 0 };
}

/** The code with which a write of this content is refused, if it is. */
function refusalOf(content: string): string | undefined {
  const json = JSON.stringify({ path: '/srv/workspace/file', content });
  if (findPlaceholder(json) !== undefined) return 'masked_value';
  const { blocking } = threatScore(inspectArguments(json, WRITE_FILE), UNANNOTATED);
  return blocking >= DEFAULT_THRESHOLDS.blockAt ? 'threat_detected' : undefined;
}

/** Leaves out binary and empty files, links and Git's own files. */
function* textFilesIn(folder: string): Generator<[file: string, text: string]> {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory() && entry.name !== '.git') yield* textFilesIn(file);
    if (!entry.isFile() || statSync(file).size > LARGEST) continue;
    const bytes = readFileSync(file);
    if (bytes.length > 0 && !bytes.includes(0) && isUtf8(bytes)) yield [file, bytes.toString()];
  }
}

function changedLines(before: string, after: string): string {
  const kept = new Set(after.split('\n'));
  const lines = before.split('\n').flatMap((line, nth) => (kept.has(line) ? [] : [nth + 1]));
  const more = lines.length > LINES_SHOWN ? ` and ${lines.length - LINES_SHOWN} more` : '';
  return `line ${lines.slice(0, LINES_SHOWN).join(', ')}${more}`;
}

/** Prints which text files of a folder are changed when they are read, or refused when they are written. */
export function measureFiles(folder: string): void {
  let files = 0;
  let changed = 0;
  let refused = 0;
  for (const [file, text] of textFilesIn(folder)) {
    files++;
    const name = JSON.stringify(path.relative(folder, file));
    const result = read(text);
    if (result.text !== text) {
      changed++;
      console.log(
        `Changed: ${name}, ${changedLines(text, result.text)} (${result.secrets.join(', ')})`,
      );
    }
    const refusal = refusalOf(text);
    if (refusal) {
      refused++;
      console.log(`Refused: ${name} (${refusal})`);
    }
  }
  if (files === 0) {
    console.error(`There is no text file in ${folder}.`);
    process.exitCode = 1;
    return;
  }

  const row = (count: number): object => ({
    count,
    of: files,
    '%': Number(((100 * count) / files).toFixed(3)),
  });
  console.table({
    'files changed when read': row(changed),
    'files refused when written': row(refused),
  });
  // Only a reader can tell which of the changed files hold a real secret.
  console.log(
    `Files changed, apart from those that hold a real key or password, should be at most ${Math.floor(files / 2000)} (1 in 2,000).`,
  );
  holdTo('Files refused when written, in %', (100 * refused) / files, { atMost: 0.02 });
}
