/** Tells apart what a server's one channel carries besides messages: log lines, and answers that cannot be read. */

/** Enough of either end of a message to hold its version and its id. */
export const END_LENGTH = 200;

const MEMBER = String.raw`\s*"(?:jsonrpc|id)"\s*:\s*[\w".-]+\s*(?=[,}])`;
const OPENING = new RegExp(String.raw`^\s*\{((?:${MEMBER},?){0,2})\s*(?:"([^"]*)"\s*:\s*(\{)?)?`);
const CLOSING = new RegExp(String.raw`((?:,${MEMBER}){1,2})\}\s*$`);
/** As in `received: {…}`, which quotes a message and does not send it. */
const LABEL = /(:|\w=|(^|\s)(-+>|<-+|>+|<+|→|←))\s*$/;

function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (text[start - 1] === '\\') start--;
  return (at - start) % 2 === 1;
}

/** Where the JSON object that ends the text begins. It reads backwards, since anything may come before. */
function startOfLastObject(text: string): number | undefined {
  if (!text.endsWith('}')) return undefined;
  let depth = 0;
  for (let at = text.length - 1; at >= 0; at--) {
    if (text[at] === '}') depth++;
    else if (text[at] === '{' && --depth === 0) return at;
    else if (text[at] === '"') {
      do at = at > 0 ? text.lastIndexOf('"', at - 1) : -1;
      while (at > 0 && isEscaped(text, at));
    }
  }
  return undefined;
}

/** Splits a line where output without a line break, such as a progress bar, ran into what may be a message. */
export function splitRunOn(line: string): { before: string; message: string } | undefined {
  const start = startOfLastObject(line);
  if (!start) return undefined;
  const before = line.slice(0, start);
  return LABEL.test(before.slice(-END_LENGTH)) ? undefined : { before, message: line.slice(start) };
}

/** Whether text that is no valid message was meant as an answer, and to which request if it says so. */
export function intendedAnswer(
  text: string,
  knownWhole = false,
): { id: string | undefined } | undefined {
  const [opening, first = '', key, opensObject] = OPENING.exec(text.slice(0, END_LENGTH)) ?? [];
  if (!opening || (key !== undefined && key !== 'result' && key !== 'error')) return undefined;
  const last = CLOSING.exec(text.slice(-END_LENGTH))?.[1] ?? '';
  const hasVersion = (first + last).includes('"jsonrpc"');
  // An id at the end of a text that was cut off may be that of an inner object.
  const isWhole = knownWhole || startOfLastObject(text) === text.indexOf('{');
  const members = isWhole || last.includes('"jsonrpc"') ? first + last : first;
  const id = /"id"\s*:\s*"?(\d+)/.exec(members)?.[1];
  // A JSON log line may have a `result` or an `error` too.
  const isResult = key === 'result' && opensObject !== undefined && (id !== undefined || !isWhole);
  return hasVersion || isResult ? { id } : undefined;
}
