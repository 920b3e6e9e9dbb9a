/** A text repeats its names and values, so each is judged once. Keep the result for one text only. */
export function memoize<T>(judge: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    if (known.has(text)) return known.get(text) as T;
    const verdict = judge(text);
    if (known.size < 1000) known.set(text, verdict);
    return verdict;
  };
}
