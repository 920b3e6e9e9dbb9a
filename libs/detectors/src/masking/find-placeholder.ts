import { decodeLayers } from '../decode/layers.js';
import { anyOf } from '../rules/rule.js';
import { joinStrings, PathCursor, StringCursor } from '../strings.js';
import { base64Cores } from './base64-cores.js';

/** Any part that shows what it was, so nothing here depends on which placeholders were really made. */
const TRACE = new RegExp(
  anyOf(
    // Its start. Code has `items[masked:]` and `[masked: true]`.
    /\[masked(?<![\w)\]]\[masked):(?! )/,
    /\[masked:secret/,
    // Without its brackets, or with them escaped.
    /masked\\{0,4}:[a-z_]{1,20}\\{0,4}:[\da-f]{4}/,
    // Its end.
    /secret:[\da-f]{10}\\{0,4}\]/,
  ),
  'i',
);

/** The decoder stops at a byte that is not UTF-8, and a file in another encoding may have one. */
const IN_BASE64 = new RegExp(
  [...new Set(base64Cores('[masked:secret:'))]
    .map((core) => [...core].map((char) => `[${char}]`).join('\\s{0,2}'))
    .join('|'),
);

/** The path of the first string or key of valid JSON that holds a placeholder, plain or encoded. */
export function findPlaceholder(json: string): string | undefined {
  const { text, offsets } = joinStrings(json);
  const searches = [
    ...decodeLayers(text).map(({ decoded, origin }) => ({ match: TRACE.exec(decoded), origin })),
    { match: IN_BASE64.exec(text), origin: (nth: number) => nth },
  ];
  for (const { match, origin } of searches) {
    if (!match) continue;
    const nth = origin(new StringCursor(match.input).moveTo(match.index).index);
    return new PathCursor(json).moveTo(offsets[nth] ?? 0).toString();
  }
  return undefined;
}
