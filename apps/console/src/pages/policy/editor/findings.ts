import type { Answer } from '#libs/api-client';

export interface Finding {
  readonly severity: 'error' | 'warning';
  readonly line: number | undefined;
  readonly message: string;
}

const NAME = /(?:^|[\s{,])"?name"?:\s*["']?([^"',}#]+)/;

/** The line of each rule's name. A name that stands on several lines has none. */
function linesOfNames(text: string): Map<string, number | undefined> {
  const lines = new Map<string, number | undefined>();
  text.split('\n').forEach((line, index) => {
    const name = NAME.exec(line)?.[1]?.trim();
    if (name) lines.set(name, lines.has(name) ? undefined : index + 1);
  });
  return lines;
}

/** A fault comes with its line. A warning may begin with one, or with the name of a rule. */
export function findingsOf(
  { faults, warnings }: Answer<'POST /policy/check'>,
  text: string,
): Finding[] {
  const named = linesOfNames(text);
  return [
    ...faults.map(({ line, field, message }): Finding => {
      return { severity: 'error', line, message: `${field} ${message}` };
    }),
    ...warnings.map((warning): Finding => {
      const [, line, rest] = /^line (\d+): (.*)$/s.exec(warning) ?? [];
      if (rest) return { severity: 'warning', line: Number(line), message: rest };
      const [, rule = ''] = /^rule ([^\s:]+)/.exec(warning) ?? [];
      return { severity: 'warning', line: named.get(rule), message: warning };
    }),
  ].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}
