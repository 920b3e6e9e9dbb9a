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
