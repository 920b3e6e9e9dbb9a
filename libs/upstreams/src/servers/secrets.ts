import { unescape } from 'node:querystring';
import { validate as isUuid } from 'uuid';
import { isSensitiveName, KnownSecrets } from '#libs/detectors';
import type { HttpTarget } from '#libs/mcp';
import type { Command } from '#libs/mcp/sandbox';
import type { Target } from './target.js';

/** Their values are ordinary words and dates, which honest results contain too. */
const DESCRIPTIVE =
  /^(accept-language|user-agent|referer|origin)$|(^|[-_])(version|region|toolsets?|format|locale)$/i;
const PLAIN_WORD = /^[a-z_-]{0,12}$/i;
const SHORTEST_NAMED_SECRET = 4;
const SHORTEST_OTHER_SECRET = 8;
/** A path segment that is long and mixed enough to be a key. */
export const KEY_IN_PATH = /^(?=.*\d)(?=.*[a-z]).{24,}$/i;

interface Credential {
  readonly value: string;
  /** Its setting's name says that it is one. Any other may be a mere id, of an account or a project. */
  readonly isNamed: boolean;
}

const named = (value: string): Credential => ({ value, isNamed: true });
const unnamed = (value: string): Credential => ({ value, isNamed: false });

function secretParts(name: string, value: string): Credential[] {
  if (DESCRIPTIVE.test(name)) return [];
  const parts = [value];
  const [, scheme, token] = /^(\w+) +(\S+)$/.exec(value) ?? [];
  if (token) parts.push(token);
  if (token && scheme?.toLowerCase() === 'basic') {
    const pair = Buffer.from(token, 'base64').toString();
    parts.push(pair, pair.slice(pair.indexOf(':') + 1) || pair.slice(0, -1));
  }
  // As in a cookie, or in `Token token="…"`.
  for (const [, inner = ''] of value.matchAll(/=\s*"?([^\s";,]+)/g)) {
    if (inner.length >= SHORTEST_OTHER_SECRET) parts.push(inner);
  }
  if (isSensitiveName(name))
    return parts.filter(({ length }) => length >= SHORTEST_NAMED_SECRET).map(named);
  return parts
    .filter((part) => part.length >= SHORTEST_OTHER_SECRET && !PLAIN_WORD.test(part))
    .map(unnamed);
}

/** As written. A piece that has no value, such as a bare key in base64, is all value. */
export function queryOf(search: string): (readonly [name: string, value: string])[] {
  return search
    .slice(1)
    .split('&')
    .filter(Boolean)
    .map((piece) => {
      const [, name = '', value = piece] = /^([^=]*)=([^=].*)$/.exec(piece) ?? [];
      return [name, value];
    });
}

function secretsInUrl({ url, headers }: HttpTarget): Credential[] {
  const { search, pathname, password } = new URL(url);
  const query = queryOf(search).flatMap(([name, value]) =>
    [value, unescape(value), unescape(value.replaceAll('+', ' '))].map(
      (reading) => [name, reading] as const,
    ),
  );
  return [
    ...[...Object.entries(headers), ...query].flatMap(([name, value]) => secretParts(name, value)),
    ...pathname
      .split('/')
      .filter((segment) => KEY_IN_PATH.test(segment))
      .map(unnamed),
    ...[password, unescape(password)].flatMap((reading) => secretParts('password', reading)),
  ];
}

/** No path and no slug of words: it has a long run that mixes letters with digits, or both cases. */
function isOpaque(value: string): boolean {
  const mixed = (run: string): boolean =>
    (/\d/.test(run) && /[a-z]/i.test(run)) || (run.length >= 20 && /[a-z][A-Z]/.test(run));
  return (
    /^(?![/.~@])\S+$/.test(value) &&
    !isUuid(value) &&
    (value.match(/[a-z\d]{10,}/gi) ?? []).some(mixed)
  );
}

/** Variables and arguments also hold paths, names and addresses, which honest results repeat. */
function secretsInSetting(name: string, value: string, opaqueIsSecret: boolean): Credential[] {
  if (/^(true|false|none|null)$/i.test(value)) return [];
  if (
    isSensitiveName(name) ||
    (/(^|[_-])(key|pat|creds?)$/i.test(name) && !PLAIN_WORD.test(value))
  ) {
    const lines = value
      .split('\n')
      .map((line) => line.trim())
      .filter(({ length }) => length >= 16);
    return [...secretParts('secret', value), ...lines.map(named)];
  }
  if (/^[a-z][\w+.-]*:\/\//i.test(value) && URL.canParse(value))
    return secretsInUrl({ url: value, headers: {} });
  return opaqueIsSecret && isOpaque(value) && !DESCRIPTIVE.test(name) ? [unnamed(value)] : [];
}

function secretsInCommand({ args, env }: Command): Credential[] {
  const inArguments = args.flatMap((argument, index) => {
    const [, flag, value] = /^(-[\w-]+)=(.*)$/s.exec(argument) ?? [];
    const before = args[index - 1] ?? '';
    if (flag !== undefined) return secretsInSetting(flag, value ?? '', false);
    return secretsInSetting(
      /^-[\w-]+$/.test(before) && !argument.startsWith('-') ? before : '',
      argument,
      false,
    );
  });
  return [
    ...inArguments,
    ...Object.entries(env).flatMap(([name, value]) => secretsInSetting(name, value, true)),
  ];
}

function findCredentials(target: Target): Credential[] {
  if ('command' in target) return secretsInCommand(target);
  const clientSecret = target.auth?.client.secret ?? '';
  return [...secretsInUrl(target), ...secretParts('secret', clientSecret)];
}

export const credentialsIn = (target: Target): string[] =>
  findCredentials(target).map(({ value }) => value);

export const replacedIn = ({ replaced = [] }: Target): NonNullable<Target['replaced']> =>
  replaced.filter(({ until }) => Date.now() < until);

/** What must never leave Gatehouse, even if one of these servers echoes it. */
export function secretsOf(...targets: Target[]): KnownSecrets {
  return new KnownSecrets(
    targets.flatMap((target) => [
      ...credentialsIn(target),
      ...replacedIn(target).map(({ value }) => value),
    ]),
  );
}

/** Long, no path, address or phrase, and with a digit or both cases. */
const DISTINCTIVE = /^(?![/.~]|\w+:\/\/)(?=.*\d|.*[a-z][A-Z])\S{12,}$/;

/** Those that no other server's honest answer holds by chance, as it might the password `postgres`. */
export function distinctiveSecretsOf(...targets: Target[]): KnownSecrets {
  return new KnownSecrets(
    targets
      .flatMap(findCredentials)
      .filter(({ value, isNamed }) => isNamed && DISTINCTIVE.test(value))
      .map(({ value }) => value),
  );
}
