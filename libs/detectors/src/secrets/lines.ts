/** What `cat -n`, `grep -n` and file viewers put before a line. */
const LINE_LABEL = /(?:[\w./-]{1,200}[:-]\d{1,7}[:-]| {0,8}L?\d{1,7}(?:[\t→:]| ?\|))/.source;

/** A line break, with the next line's label. */
export const NEW_LINE = `\\r?\\n${LINE_LABEL}?`;

const LABELLED_LINES = new RegExp(NEW_LINE, 'g');

export const withoutLineLabels = (text: string): string => text.replace(LABELLED_LINES, '\n');

/** A label or a file's name, then indentation, the marks of a list, comment or diff, and `export`. */
const MARGIN = new RegExp(
  `^(?:${LINE_LABEL}|[\\w./-]+\\.\\w+:)?[^A-Za-z"'\`({?&;,]*(?<!\\$)(?:(?:export|set|ENV|ARG) +)?$`,
);

/** Whether what follows this start of a line is the first thing in it. */
export const isMargin = (before: string): boolean => before === '' || MARGIN.test(before);

/** Also true past either end of the text. */
export const endsLine = (code: number): boolean => !(code > 2) || code === 0x0a || code === 0x0d;

export const LOOKED_BACK = 120;

/** What stands before a position in its line, as far as is worth looking. */
export function lineBefore(text: string, position: number): string {
  let start = position;
  while (position - start < LOOKED_BACK && !endsLine(text.charCodeAt(start - 1))) start--;
  return text.slice(start, position);
}

/** Whether a string with this quote may be open at the end of a line's start. */
export function isWithin(quote: string, before: string): boolean {
  let count = 0;
  for (let at = before.indexOf(quote); at !== -1; at = before.indexOf(quote, at + 1)) count++;
  return before.length === LOOKED_BACK ? count > 0 : count % 2 === 1;
}
