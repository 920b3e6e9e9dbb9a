/** Bounds text that came from outside before it goes into a message or a record. */
export function clip(text: string, length = 200): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}
