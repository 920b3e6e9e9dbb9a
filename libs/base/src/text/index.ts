export const UNSEEN = /(?![ \n\t])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

export const spellOut = (character: string): string =>
  `<U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`;

/** Spells out each character that leaves no mark, or steers a terminal or the direction of text. */
export const visible = (text: string): string => text.replace(UNSEEN, spellOut);

/** A file's text without its BOM, and with LF at the end of each line, however it was saved. */
export const plainLines = (text: string): string =>
  text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');

/** For comparing two files, where a missing last line end is no change either. */
export const wholeLines = (text: string): string => plainLines(text).replace(/(?<!\n)$/, '\n');

/** Most such files come from `>` in Windows PowerShell, which writes UTF-16. */
export const NOT_UTF8 =
  'is not UTF-8. Save it as UTF-8 (in Windows PowerShell, with Out-File -Encoding utf8)';

/** A character as JSON's `\u` escapes. */
export const jsonEscape = (character: string): string =>
  character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
