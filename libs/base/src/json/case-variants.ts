/** Both directions, because Go also reads ſ as s, ẞ as ß and the Kelvin sign as k. Java reads İ as i. */
export function foldCase(key: string): string {
  return key.replaceAll('İ', 'i').toLowerCase().toUpperCase().toLowerCase();
}

const foldings = new WeakMap<ReadonlySet<string>, Map<string, string>>();

/** The first key that is none of `known`, but that a case-insensitive parser takes for one. */
export function findCaseVariant(
  keys: readonly string[],
  known: ReadonlySet<string>,
): { key: string; resembles: string } | undefined {
  const strangers = keys.filter((key) => !known.has(key));
  if (strangers.length === 0) return undefined;

  const byFolded = foldings.get(known) ?? new Map([...known].map((name) => [foldCase(name), name]));
  foldings.set(known, byFolded);
  for (const key of strangers) {
    const resembles = byFolded.get(foldCase(key));
    if (resembles !== undefined) return { key, resembles };
  }
  return undefined;
}
