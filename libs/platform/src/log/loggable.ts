/** What may be logged of an error. Drivers attach query parameters to theirs, and messages quote data. */
export interface LoggedError {
  readonly type: string;
  readonly code?: string;
  readonly message: string;
  readonly stack?: string;
}

const LONGEST = 1000;

const URLS = /\b[a-z][a-z\d+.-]{0,20}:\/\/\S+/gi;

/** An opening quote, or the words after which Node, V8 and pg put a value without one. */
const DATA_BEGINS =
  /(?<!\w)["'`]|(?<=\bReceived |\bCannot convert |\bInvalid regular expression: )\S/g;

/** What these quote is a name from the code, the schema or the operator. */
const NAME_FOLLOWS =
  /\b(relation|table|column|constraint|index|function|schema|role|user|database|reading|setting|open|mkdir|scandir|rename|unlink) $/;
const QUOTED_NAME = /^(["'])[\w./-]{1,200}\1/;

export function describeError(error: unknown): string {
  if (error instanceof AggregateError && !error.message) return describeError(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** A token may be in a URL's user, path or query. */
function originOnly(text: string): string {
  const url = URL.parse(text);
  if (!url || (text.includes('@') && !url.username && !url.password)) return '[url]';
  const origin = `${url.protocol}//${url.host}`;
  return text === origin ? origin : `${origin}/…`;
}

/** Data may hold quotes itself, so nothing is kept after the place where it begins. */
function beforeData(text: string): string {
  for (const { index } of text.matchAll(DATA_BEGINS)) {
    const isName = NAME_FOLLOWS.test(text.slice(0, index)) && QUOTED_NAME.test(text.slice(index));
    if (!isName) return `${text.slice(0, index)}…`;
  }
  return text;
}

export const loggableText = (error: unknown): string =>
  beforeData(describeError(error).slice(0, LONGEST)).replace(URLS, originOnly);

/** A stack begins with the message, whose own lines may look like frames. */
function framesOf({ stack = '', message }: Error): string {
  const start = stack.indexOf(message);
  return stack
    .slice(start < 0 ? 0 : start + message.length)
    .split('\n')
    .filter((line) => line.startsWith('    at '))
    .join('\n');
}

export function loggableError(error: unknown): LoggedError {
  const message = loggableText(error);
  if (!(error instanceof Error)) return { type: typeof error, message };
  const { code } = error as NodeJS.ErrnoException;
  return {
    type: error.constructor.name,
    code: typeof code === 'string' && /^[A-Z\d_]{1,40}$/.test(code) ? code : undefined,
    message,
    stack: framesOf(error),
  };
}
