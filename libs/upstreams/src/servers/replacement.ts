import { credentialsIn, replacedIn } from './secrets.js';
import { isCommand, type Target } from './target.js';

const STILL_REDACTED_MS = 86_400_000;
const KEPT_VALUES = 64;

/** A call that is held or running may still carry, or be answered with, a credential that has gone. */
export function withReplacedCredentials(before: Target, after: Target): Target {
  const current = new Set(credentialsIn(after));
  const until = Date.now() + STILL_REDACTED_MS;
  const gone = credentialsIn(before).map((value) => ({ value, until }));
  const replaced = [...replacedIn(before), ...gone].filter(({ value }) => !current.has(value));
  return { ...after, replaced: replaced.slice(-KEPT_VALUES) };
}

/** Names the settings that held a value before, and hold another now. */
export function replacedCredentials(before: Target, after: Target): string[] {
  const now = valuesOf(after);
  return [...valuesOf(before)]
    .filter(([name, value]) => value && now.get(name) && now.get(name) !== value)
    .map(([name]) => name);
}

function valuesOf(target: Target): Map<string, string | undefined> {
  if (isCommand(target))
    return new Map([
      ['args', credentialsIn({ ...target, env: {} }).join()],
      ...Object.entries(target.env).map(([name, value]) => [`env.${name}`, value] as const),
    ]);
  return new Map([
    ['url', credentialsIn({ url: target.url, headers: {} }).join()],
    ['auth.clientSecret', target.auth?.client.secret],
    ['tls.cert', target.tls?.cert],
    ['tls.key', target.tls?.key],
    ...Object.entries(target.headers).map(
      ([name, value]) => [`headers.${name.toLowerCase()}`, value] as const,
    ),
  ]);
}
