/** Tells apart what a server's one channel carries besides messages: log lines, and answers that cannot be read. */

/** Enough of either end of a message to hold its version and its id. */
export const END_LENGTH = 200;

const MEMBER = String.raw`\s*"(?:jsonrpc|id)"\s*:\s*[\w".-]+\s*(?=[,}])`;
const OPENING = new RegExp(String.raw`^\s*\{((?:${MEMBER},?){0,2})\s*"(?:result|error)"\s*:\s*\{`);
const CLOSING = new RegExp(String.raw`((?:,${MEMBER}){1,2})\}\s*$`);
/** Terminal codes that end a colour, clear the line or show the cursor. One that starts a colour starts a log line. */
// eslint-disable-next-line no-control-regex
const CLEAN_UP = /^(?:\x1b\[(?:0?m|39m|[012]?K|1?G|\?25h)){0,8}/;

/** Where the JSON object that begins the text ends, if it does. */
function endOfFirstObject(text: string): number | undefined {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === '"') inString = !inString;
    else if (inString) at += text[at] === '\\' ? 1 : 0;
    else if (text[at] === '{') depth++;
    else if (text[at] === '}' && --depth === 0) return at + 1;
  }
  return undefined;
}

/**
 * Splits a line where a terminal would start afresh, as after a progress bar. What follows any other
 * text is never taken for a message, since a log line that quotes one looks just the same.
 */
export function splitRunOn(line: string): { before: string; message: string } | undefined {
  const afterReturn = line.slice(line.trimEnd().lastIndexOf('\r') + 1);
  const message = afterReturn.replace(CLEAN_UP, '');
  if (message.length === line.length || !message.startsWith('{')) return undefined;
  return { before: line.slice(0, -message.length), message };
}

/**
 * Whether text that is no valid message was meant as an answer, and to which request if it says so.
 * Logs have a `result` and an `id` too, so it must name JSON-RPC and have nothing around it.
 * `isAbridged` is for the two ends of a whole line.
 */
export function intendedAnswer(
  text: string,
  isAbridged = false,
): { id: string | undefined } | undefined {
  const first = OPENING.exec(text.slice(0, END_LENGTH))?.[1];
  if (first === undefined) return undefined;
  const { length } = text.trimEnd();
  const end = isAbridged ? text.lastIndexOf('}') + 1 : endOfFirstObject(text);
  if (end !== undefined && end < length) return undefined;
  // An id at the end of a text that was cut off may be that of an inner object.
  const last = end === undefined ? '' : (CLOSING.exec(text.slice(-END_LENGTH))?.[1] ?? '');
  const members = first + last;
  if (!members.includes('"jsonrpc"')) return undefined;
  const id = /"id"\s*:\s*"?([\w.-]+)/.exec(members)?.[1];
  if (id !== undefined && id !== 'null') return { id };
  return end === undefined ? undefined : { id: undefined };
}
