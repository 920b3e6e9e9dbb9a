import { z } from 'zod';
import { foldCase } from '#libs/base/json';
import { listed, listOf, textCheck, type Violation } from './check.js';
import { compileGlob, GLOB_HELP, isGlob } from './glob.js';
import { normalizePath, interpretationsOf, segmentsOf, TOO_ENCODED } from './interpretations.js';

const MAX_LENGTH = 4096;

/** A home folder, variable, drive, URL or network share: not below the base, whatever it seems. */
const ELSEWHERE = /^(?:[~$]|%[a-z_]{3,}%|[a-z]:|file:|[a-z][a-z\d+.-]*:\/\/|\/\/)/i;

const folder = z
  .string('must be an absolute path')
  .refine((text) => /^\/(?!\/)[^*\p{Cc}]{0,1023}$/u.test(text) && !text.split('/').includes('..'), {
    error: 'must be an absolute path such as /srv/workspace, without wildcards or ..',
    abort: true,
  })
  .refine(
    (text) => interpretationsOf(text)?.length === 1,
    'must read one way only: no escapes, backslashes, padding or Unicode compatibility forms',
  );

const glob = z.string(GLOB_HELP).refine((text) => isGlob(text) && !ELSEWHERE.test(text), GLOB_HELP);

/** Windows opens `.env` for `.ENV`, `.env.` and `.env::$DATA`. */
function looseName(name: string): string {
  const [file = ''] = name.split(':', 1);
  let end = file.length;
  while (end > 0 && '. '.includes(file.charAt(end - 1))) end--;
  return file.slice(0, end);
}

/** An exception covers what it matches and everything below that. */
function compileException(pattern: string, roots: string[]): (segments: string[]) => boolean {
  const parts = segmentsOf(pattern);
  let anchored = roots.map((root) => `${root}/${parts.length === 1 ? '**/' : ''}${pattern}`);
  if (pattern.startsWith('/') || parts[0] === '**') anchored = [pattern];
  const globs = anchored.map((text) =>
    compileGlob([...segmentsOf(foldCase(text.normalize('NFKC'))), '**']),
  );
  return (segments) => globs.some((matches) => matches(segments));
}

export const pathSchema = z
  .strictObject({
    within: listOf(folder).describe('Absolute folders. The path must be in one.'),
    except: listOf(glob).optional().describe('Globs that are off limits.'),
    base: folder.optional().describe('The folder that relative paths start from.'),
  })
  .transform(({ within, except = [], base }) => {
    const roots = within.map(segmentsOf);
    const exceptions = except.map((pattern) => ({
      pattern,
      covers: compileException(pattern, within),
    }));

    const checkReading = (reading: string): Violation => {
      if (/\p{Cc}/u.test(reading)) return 'must not contain control characters';
      const isAbsolute = reading.startsWith('/');
      if (ELSEWHERE.test(reading) || (!isAbsolute && base === undefined)) {
        return `must be an absolute path within ${listed(within)}`;
      }
      const segments = segmentsOf(isAbsolute ? reading : `${base ?? ''}/${reading}`);
      if (!roots.some((root) => root.every((name, at) => segments[at] === name))) {
        return `is outside ${listed(within)}`;
      }
      if (exceptions.length === 0) return undefined;
      const folded = segments.map(foldCase);
      const loose = folded.map(looseName);
      const hit = exceptions.find(({ covers }) => covers(folded) || covers(loose));
      return hit && `matches ${hit.pattern}, which is off limits`;
    };

    return textCheck(MAX_LENGTH, (text) => {
      // A server may resolve dots before it decodes, so that is one more rewrite.
      const readings = interpretationsOf(text, normalizePath);
      return readings ? readings.map(checkReading).find(Boolean) : TOO_ENCODED;
    });
  });
