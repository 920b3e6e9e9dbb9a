import type { Sheet } from './sheet.js';
import { BODY, lineHeight, PAGE, SMALL, type Colour } from './theme.js';

export type Keyed = readonly [label: string, colour: Colour];

export function banner(sheet: Sheet, title: string, text: string, colour: Colour): void {
  const [x, width] = [PAGE.left + 16, PAGE.width - 28];
  const lines = sheet.lines(text, width, BODY);
  const height = 39 + lines.length * lineHeight(BODY);
  sheet.makeRoom(height);
  sheet.box(PAGE.left, sheet.y, PAGE.width, height, 'wash');
  sheet.box(PAGE.left, sheet.y, 5, height, colour);
  sheet.write(title, x, sheet.y + 8, width, { size: 13, bold: true, colour });
  sheet.draw(lines, x, sheet.y + 29, width, BODY);
  sheet.y += height + 10;
}

/** A row of large numbers. */
export function tiles(sheet: Sheet, figures: readonly (readonly [string, string])[]): void {
  const [gap, height] = [8, 46];
  const width = (PAGE.width + gap) / figures.length - gap;
  sheet.makeRoom(height);
  for (const [index, [value, label]] of figures.entries()) {
    const x = PAGE.left + index * (width + gap);
    const size = value.length > 9 ? 11 : 15;
    sheet.box(x, sheet.y, width, height, 'wash');
    sheet.write(value, x + 8, sheet.y + 20 - size, width - 10, { size, bold: true });
    sheet.write(label, x + 8, sheet.y + 28, width - 10, SMALL);
  }
  sheet.y += height + 10;
}

export function bullets(sheet: Sheet, items: readonly Keyed[]): void {
  for (const [text, colour] of items) {
    const lines = sheet.lines(text, PAGE.width - 12, BODY);
    sheet.makeRoom(lines.length * lineHeight(BODY));
    sheet.box(PAGE.left, sheet.y + 4.5, 5, 5, colour);
    sheet.y += sheet.draw(lines, PAGE.left + 12, sheet.y, PAGE.width - 12, BODY) + 2;
  }
  sheet.y += 4;
}

export function legend(sheet: Sheet, left: number, items: readonly Keyed[]): void {
  let x = left;
  for (const [label, colour] of items) {
    sheet.box(x, sheet.y + 2, 8, 8, colour);
    sheet.draw([label], x + 12, sheet.y, 0, SMALL);
    x += sheet.widthOf(label, SMALL) + 26;
  }
  sheet.y += 18;
}
