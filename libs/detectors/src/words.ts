/** The last words of a name in any style of case, such as `new text` for `newText` and `NEW_TEXT`. */
export const wordsOf = (name: string): string =>
  name
    .slice(-100)
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[^A-Za-z]+/g, ' ')
    .trim()
    .toLowerCase();
