import { createTwoFilesPatch, FILE_HEADERS_ONLY, formatPatch } from 'diff';
import { wholeLines } from '#libs/base/text';

/** A draft has no version. */
interface Text {
  readonly source: string;
  readonly version?: number;
}

const MAX_MS = 100;

const nameOf = ({ version }: Text): string => (version ? `version-${version}` : 'draft');

const marked = (text: string, mark: string): string[] =>
  text
    .slice(0, -1)
    .split('\n')
    .map((line) => mark + line);

export function policyDiff(from: Text, to: Text): string {
  const [before, after] = [wholeLines(from.source), wholeLines(to.source)];
  if (before === after) return '';
  const [oldFileName, newFileName] = [nameOf(from), nameOf(to)];
  const options = { timeout: MAX_MS, headerOptions: FILE_HEADERS_ONLY };
  const shortest = createTwoFilesPatch(
    oldFileName,
    newFileName,
    before,
    after,
    undefined,
    undefined,
    options,
  );
  if (shortest !== undefined) return shortest;

  // Finding the shortest diff takes quadratic time, so a rewrite is shown as one.
  const [removed, added] = [marked(before, '-'), marked(after, '+')];
  const hunk = {
    oldStart: 1,
    oldLines: removed.length,
    newStart: 1,
    newLines: added.length,
    lines: [...removed, ...added],
  };
  return formatPatch(
    { oldFileName, newFileName, oldHeader: undefined, newHeader: undefined, hunks: [hunk] },
    FILE_HEADERS_ONLY,
  );
}
