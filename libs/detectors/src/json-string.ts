/** The index in the JSON that is `count` decoded characters after `from`, within one string. */
export function skipCharacters(json: string, from: number, count: number): number {
  let at = from;
  for (let left = count; left > 0; left--) {
    if (json.charCodeAt(at) !== 0x5c) at++;
    else at += json[at + 1] === 'u' ? 6 : 2;
  }
  return at;
}
