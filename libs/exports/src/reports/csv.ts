import { stringify } from 'csv-stringify/sync';
import type { StoredEvent } from '#libs/audit';
import { eventView } from '#libs/contracts/events';
import { fromEvents, type Format } from './format.js';

const CSV_COLUMNS = [
  'seq',
  'time',
  'type',
  'actor',
  'actorName',
  'outcome',
  'callId',
  'session',
  'tool',
  'decision',
  'code',
  'rule',
  'arguments',
  'detail',
  'hash',
];

/** Spreadsheets skip leading blanks before they look for a formula, in any width of character. */
const FORMULA = /^(?:[\s\p{C}]*[=+\-@＝＋－＠]|[\t\r\n])/u;

export function csvCell(value: unknown): string {
  const text =
    typeof value === 'string' ? value : value === null ? '' : (JSON.stringify(value) ?? '');
  const printable = text.replace(
    /(?![\t\r\n])\p{Cc}/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  // Where lists are separated by semicolons, a spreadsheet starts a new cell at each one.
  const whole = printable.replace(/([;\t\r\n][ "]*)(?=[=+\-@＝＋－＠])/g, "$1'");
  return FORMULA.test(whole) ? `'${whole}` : whole;
}

function csvRow(event: StoredEvent): string[] {
  const view = eventView(event);
  const who = view.caller ?? view.by;
  const detail = Object.fromEntries(
    Object.entries(view).filter(([field]) => !CSV_COLUMNS.includes(field)),
  );
  const cells: Record<string, unknown> = {
    ...view,
    detail,
    actorName: who?.name ?? who?.email,
  };
  return CSV_COLUMNS.map((column) => csvCell(cells[column]));
}

const csv = (rows: string[][]): string =>
  stringify(rows, { record_delimiter: 'windows', quoted_match: /[\r\n;\t]/ });

export const CSV: Format = {
  mediaType: 'text/csv; charset=utf-8',
  extension: 'csv',
  async *write(writing) {
    yield csv([CSV_COLUMNS]);
    return yield* fromEvents(writing, (events) => csv(events.map(csvRow)));
  },
};
