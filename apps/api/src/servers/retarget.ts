import { REDACTED } from '#libs/detectors';
import { describeTarget, isCommand, type Target } from '#libs/upstreams/servers';
import { invalidField, invalidRequest } from '../http/problem.js';
import { commandFields, httpFields, sandboxSchema, TargetFields } from './target.schemas.js';

export interface Retargeted {
  readonly target: Target;
  readonly warnings: string[];
}

const givenOf = (fields: object, body: TargetFields): string[] =>
  Object.keys(fields).filter((field) => field in body);

export const touchesTarget = (body: TargetFields): boolean =>
  givenOf({ ...httpFields, ...commandFields }, body).length > 0;

interface Place {
  readonly url: string;
  readonly connector?: string;
}

/** Why stored credentials must stay behind, if they must. A connector sees them, and decides where an origin leads. */
export function whyMoved(before: Place, after: Place): string | undefined {
  if (new URL(before.url).origin !== new URL(after.url).origin) return 'the URL has another origin';
  return before.connector === after.connector ? undefined : 'the connector has changed';
}

/** The target that `body` asks for. Stored credentials never follow a server to another origin, connector or program. */
export function retarget(current: Target | undefined, given: TargetFields): Retargeted {
  const body = withoutCmd(given);
  const [http, stdio] = current && isCommand(current) ? [undefined, current] : [current, undefined];
  const [ofHttp, ofCommand] = [givenOf(httpFields, body), givenOf(commandFields, body)];
  const { url = http?.url, command = stdio?.command } = body;

  if (url !== undefined && ofCommand.length === 0) {
    const connector = body.connector === null ? undefined : (body.connector ?? http?.connector);
    const moved = http && whyMoved(http, { url, connector });
    if (moved && body.url === undefined && hasMaskedParts(url))
      throw invalidField('url', `must be given again, as it may hold a key and ${moved}`);
    const headers = body.headers ?? (http && !moved ? http.headers : {});
    return {
      target: { url, headers, ...(connector && { connector }) },
      warnings: moved && !body.headers ? dropped('header', http.headers, headers, moved) : [],
    };
  }
  if (command !== undefined && ofHttp.length === 0) {
    const { args = stdio?.args ?? [], sandbox = stdio?.sandbox ?? sandboxSchema.parse({}) } = body;
    const same = stdio?.command === command && JSON.stringify(stdio.args) === JSON.stringify(args);
    const env = body.env ?? (same ? stdio.env : {});
    return {
      target: { command, args, env, sandbox, package: stdio?.package },
      warnings: dropped('variable', body.env ? {} : stdio?.env, env, 'the command has changed'),
    };
  }
  throw invalidRequest([
    {
      message:
        'give either url (with headers, auth and connector), or command (with args, env and sandbox)',
    },
  ]);
}

const hasMaskedParts = (url: string): boolean =>
  JSON.stringify(describeTarget({ url, headers: {} })).includes(REDACTED);

/** Settings from Windows start `npx` through its shell. */
function withoutCmd(body: TargetFields): TargetFields {
  const [option = '', command, ...args] = body.args ?? [];
  const isCmd = /^cmd(\.exe)?$/i.test(body.command ?? '') && /^\/c$/i.test(option);
  return isCmd && command ? { ...body, command, args } : body;
}

function dropped(what: string, before: object | undefined, after: object, why: string): string[] {
  return Object.keys(before ?? {})
    .filter((name) => !(name in after))
    .map((name) => `the stored ${what} ${name} was dropped, as ${why}`);
}
