import { REDACTED } from '#libs/detectors';
import { namedOrigins } from '#libs/upstreams/accounts';
import { describeTarget, isCommand, type Target, type UrlTarget } from '#libs/upstreams/servers';
import { invalidField, invalidRequest } from '../http/problem.js';
import { commandFields, httpFields, sandboxSchema, TargetFields } from './target.schemas.js';
import { tlsOf, touchesIdentity, trustOf, trustsAnother } from './tls/retarget-tls.js';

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
  readonly tls?: { readonly ca?: string };
}

const ANOTHER_CA = 'another CA is trusted';

/**
 * Why stored credentials must stay behind, if they must. A connector sees them, and decides where
 * an origin leads. A CA decides who may answer for it.
 */
export function whyMoved(before: Place, after: Place): string | undefined {
  if (new URL(before.url).origin !== new URL(after.url).origin) return 'the URL has another origin';
  if (before.connector !== after.connector) return 'the connector has changed';
  return trustsAnother(before.tls?.ca, after.tls?.ca) ? ANOTHER_CA : undefined;
}

/** The target that `body` asks for. Stored credentials never follow a server to another party or program. */
export function retarget(current: Target | undefined, given: TargetFields): Retargeted {
  const body = withoutCmd(given);
  const [http, stdio] = current && isCommand(current) ? [undefined, current] : [current, undefined];
  const [ofHttp, ofCommand] = [givenOf(httpFields, body), givenOf(commandFields, body)];
  const { url = http?.url, command = stdio?.command } = body;

  if (url !== undefined && ofCommand.length === 0) return toUrl(url, http, body);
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
        'give either url (with headers, auth, tls and connector), or command (with args, env and sandbox)',
    },
  ]);
}

function toUrl(url: string, before: UrlTarget | undefined, body: TargetFields): Retargeted {
  const connector = body.connector === null ? undefined : (body.connector ?? before?.connector);
  const { ca, warnings: ofCa } = trustOf(url, before?.tls, body.tls);
  const moved = before && whyMoved(before, { url, connector, tls: { ca } });
  if (moved && body.url === undefined && hasMaskedParts(url))
    throw invalidField('url', `must be given again, as it may hold a key and ${moved}`);
  if (before && moved === ANOTHER_CA) demandAgain(before, body);

  const kept = moved ? undefined : before;
  const headers = body.headers ?? kept?.headers ?? {};
  const stranger = kept && newProviderOf(kept, body);
  if (stranger && !touchesIdentity(body.tls))
    throw invalidField(
      'auth',
      `the client certificate would be presented to ${stranger}, so give it again with its private key, or remove it`,
    );
  const tls = tlsOf(url, ca, stranger ? undefined : kept?.tls, body.tls);
  const warnings = [...ofCa];
  if (moved && !body.headers) warnings.push(...dropped('header', before.headers, headers, moved));
  if (moved && before.tls?.cert && !touchesIdentity(body.tls))
    warnings.push(`the stored client certificate was dropped, as ${moved}`);
  return {
    target: { url, headers, ...(connector && { connector }), ...(tls && { tls }) },
    warnings,
  };
}

/** An origin at which the edit would have Gatehouse use the stored key, and which was not named with it. */
function newProviderOf({ tls, auth }: UrlTarget, body: TargetFields): string | undefined {
  if (!tls?.cert) return undefined;
  const known = [tls.origin, ...namedOrigins(auth?.settings)];
  return namedOrigins(body.auth).find((origin) => !known.includes(origin));
}

/** Whoever replaces a CA seldom means to lose the credentials, so none is dropped unasked. */
function demandAgain({ headers, auth, tls }: UrlTarget, body: TargetFields): void {
  const missing = [
    Object.keys(headers).length > 0 && !body.headers && 'headers',
    auth && body.auth === undefined && 'auth',
    tls?.cert && !touchesIdentity(body.tls) && 'the client certificate with its private key',
  ].filter(Boolean);
  if (missing.length > 0)
    throw invalidField(
      'tls.ca',
      `another CA could vouch for another party, so give these again or remove them: ${missing.join(', ')}`,
    );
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
