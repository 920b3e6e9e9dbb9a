import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { create } from 'fontkit';

const { resolve } = createRequire(import.meta.url);
const read = (weight: string): Buffer =>
  readFileSync(resolve(`@expo-google-fonts/noto-sans/${weight}/NotoSans_${weight}.ttf`));

export const FONTS = { regular: read('400Regular'), bold: read('600SemiBold') };

const faces = Object.values(FONTS).map((file) => create(file));

export const hasGlyph = (codePoint: number): boolean =>
  faces.every((face) => 'hasGlyphForCodePoint' in face && face.hasGlyphForCodePoint(codePoint));
