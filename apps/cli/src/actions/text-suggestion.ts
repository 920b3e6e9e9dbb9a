/** The API's advice on a text that keeps changing, with the command that follows it. */
export function suggestionLines(
  server: string,
  of: readonly { readonly suggestion: string | null }[],
): string[] {
  const suggestion = of.find((each) => each.suggestion)?.suggestion;
  return suggestion
    ? [suggestion, `To set it: gatehouse servers edit ${server} --on-text-change keep`]
    : [];
}
