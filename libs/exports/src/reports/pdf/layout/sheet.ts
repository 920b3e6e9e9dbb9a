import { buffer } from 'node:stream/consumers';
import PDFDocument from 'pdfkit';
import { FONTS } from './fonts.js';
import { printable, wrap } from './text.js';
import { BODY, COLOURS, lineHeight, PAGE, SMALL, type Colour, type Style } from './theme.js';

/** A word is shaped by the script of its first letter, so Devanagari is drawn by itself. */
const SCRIPT_RUNS = /\p{Script=Devanagari}+|\P{Script=Devanagari}+/gu;
const HEADING: Style = { size: 15, bold: true, colour: 'accent' };
const SUBHEADING: Style = { size: 10.5, bold: true };

/** Pages that fill from the top. All text goes through `lines`, which makes it printable. */
export class Sheet {
  y: number = PAGE.top;
  private readonly document: PDFKit.PDFDocument;
  private sections = 0;
  private pendingSubheading: string | undefined;

  constructor(title: string, madeAt: Date) {
    this.document = new PDFDocument({
      size: 'A4',
      margin: 0,
      bufferPages: true,
      lang: 'en',
      displayTitle: true,
      info: { Title: title, Creator: 'Gatehouse', CreationDate: madeAt },
    });
    for (const [name, file] of Object.entries(FONTS)) this.document.registerFont(name, file);
  }

  widthOf(text: string, style: Style): number {
    this.document.font(style.bold ? 'bold' : 'regular').fontSize(style.size);
    const runs = text.match(SCRIPT_RUNS) ?? [];
    return runs.reduce((sum: number, run) => sum + this.document.widthOfString(run), 0);
  }

  /** Text that needs more than `most` lines loses its middle. */
  lines(text: string, width: number, style: Style, most = 12): string[] {
    const lines = wrap(printable(text), width, (piece) => this.widthOf(piece, style));
    return lines.length > most ? [...lines.slice(0, most - 2), '…', ...lines.slice(-1)] : lines;
  }

  /** Returns the height that they took. */
  draw(lines: readonly string[], x: number, y: number, width: number, style: Style): number {
    for (const [index, line] of lines.entries()) {
      const spare = width - this.widthOf(line, style);
      let left = x + (style.align === 'right' ? spare : style.align === 'centre' ? spare / 2 : 0);
      this.document.fillColor(COLOURS[style.colour ?? 'ink']);
      for (const run of line.match(SCRIPT_RUNS) ?? []) {
        this.document.text(run, left, y + index * lineHeight(style), { lineBreak: false });
        left += this.widthOf(run, style);
      }
    }
    return lines.length * lineHeight(style);
  }

  write(text: string, x: number, y: number, width: number, style: Style): number {
    return this.draw(this.lines(text, width, style), x, y, width, style);
  }

  box(x: number, y: number, width: number, height: number, colour: Colour): void {
    this.document.rect(x, y, width, height).fill(COLOURS[colour]);
  }

  rule(y: number, colour: Colour = 'rule'): void {
    this.box(PAGE.left, y, PAGE.width, 0.5, colour);
  }

  fits(height: number): boolean {
    return this.y + height <= PAGE.bottom;
  }

  newPage(): void {
    this.document.addPage();
    this.y = PAGE.top;
  }

  /** Call it before drawing a block at `y`. */
  makeRoom(height: number): void {
    const subheading = this.pendingSubheading;
    this.pendingSubheading = undefined;
    if (!this.fits(height + (subheading ? 25 : 0))) this.newPage();
    if (subheading)
      this.y += 10 + this.write(subheading, PAGE.left, this.y + 6, PAGE.width, SUBHEADING);
  }

  heading(title: string, source: string, colour: Colour): void {
    if (this.y > PAGE.top) this.y += 16;
    this.makeRoom(170);
    const text = `${++this.sections}  ${title}`;
    this.document.outline.addItem(text);
    const tag: Style = { size: 8, bold: true, colour, align: 'right' };
    this.write(source, PAGE.left, this.y + 7.5, PAGE.width, tag);
    this.y += this.write(text, PAGE.left, this.y, PAGE.width, HEADING) + 2;
    this.rule(this.y, 'accent');
    this.y += 8;
  }

  /** It is drawn with the next block, so that it never ends a page. */
  subheading(title: string): void {
    this.pendingSubheading = title;
  }

  paragraph(text: string, style = BODY): void {
    const lines = this.lines(text, PAGE.width, style);
    this.makeRoom(lines.length * lineHeight(style));
    this.y += this.draw(lines, PAGE.left, this.y, PAGE.width, style) + 6;
  }

  note(text: string): void {
    this.paragraph(text, SMALL);
  }

  finish(footer: string): Promise<Buffer> {
    const { count } = this.document.bufferedPageRange();
    const style: Style = { ...SMALL, size: 7 };
    for (let page = 0; page < count; page++) {
      this.document.switchToPage(page);
      this.rule(PAGE.footer - 5);
      this.write(footer, PAGE.left, PAGE.footer, PAGE.width - 60, style);
      const place = `Page ${page + 1} of ${count}`;
      this.write(place, PAGE.left, PAGE.footer, PAGE.width, { ...style, align: 'right' });
    }
    this.document.end();
    return buffer(this.document);
  }
}
