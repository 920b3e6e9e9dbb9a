import type { Sheet } from './sheet.js';
import { lineHeight, PAGE, type Colour, type Style } from './theme.js';

export interface Column {
  readonly title?: string;
  /** Columns without one share what is left. */
  readonly width?: number;
  readonly align?: 'right';
}

export type Cell =
  | string
  | {
      readonly text: string;
      /** In small print below it. */
      readonly note?: string;
      readonly colour?: Colour;
      readonly bold?: boolean;
    };

interface Row {
  readonly height: number;
  draw(): void;
}

const PADDING = { x: 4, y: 3 };
const MOST_LINES = 8;

function layOut(sheet: Sheet, columns: readonly Column[], cells: readonly Cell[]): Row {
  const spare = columns.reduce((left: number, { width }) => left - (width ?? 0), PAGE.width);
  const share = spare / columns.filter(({ width }) => !width).length;
  let right: number = PAGE.left;
  const laid = columns.map(({ width: outer = share, align }, index) => {
    const cell = cells[index] ?? '';
    const { text, note, ...look } = typeof cell === 'string' ? { text: cell, note: '' } : cell;
    const [x, width] = [right + PADDING.x, outer - 2 * PADDING.x];
    right += outer;
    const part = (content: string, style: Style): { lines: string[]; style: Style } => ({
      lines: content ? sheet.lines(content, width, style, MOST_LINES) : [],
      style,
    });
    const parts = [
      part(text, { size: 8.5, align, ...look }),
      part(note ?? '', { size: 7, align, colour: 'muted' }),
    ];
    const height = parts.reduce(
      (sum, { lines, style }) => sum + lines.length * lineHeight(style),
      0,
    );
    return { x, width, parts, height };
  });
  const height = Math.max(...laid.map((cell) => cell.height)) + 2 * PADDING.y;
  const draw = (): void => {
    for (const { x, width, parts } of laid) {
      let y = sheet.y + PADDING.y;
      for (const { lines, style } of parts) y += sheet.draw(lines, x, y, width, style);
    }
    sheet.y += height;
    sheet.rule(sheet.y);
  };
  return { height, draw };
}

/** Rows are never split, and the titles are repeated on each page. */
export function table(
  sheet: Sheet,
  columns: readonly Column[],
  cells: readonly (readonly Cell[])[],
): void {
  const titles = columns.map(({ title = '' }): Cell => ({
    text: title,
    bold: true,
    colour: 'muted',
  }));
  const head = columns.some(({ title }) => title) ? layOut(sheet, columns, titles) : undefined;
  const rows = cells.map((row) => layOut(sheet, columns, row));
  const drawHead = (): void => {
    if (!head) return;
    sheet.box(PAGE.left, sheet.y, PAGE.width, head.height, 'wash');
    head.draw();
  };

  sheet.makeRoom(rows.slice(0, 3).reduce((sum, row) => sum + row.height, head?.height ?? 0));
  drawHead();
  for (const [index, row] of rows.entries()) {
    // The last row is not left alone on a page.
    const companion = index === rows.length - 2 ? (rows.at(-1)?.height ?? 0) : 0;
    if (!sheet.fits(row.height + companion)) {
      sheet.newPage();
      drawHead();
    }
    row.draw();
  }
  sheet.y += 7;
}
