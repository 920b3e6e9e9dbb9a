import { GREETING_BYTES, MAX_ORIGINS } from '#libs/tunnel/streams';
import { Failure } from '../terminal/exit.js';

const isHttp = (url: URL | null): url is URL => url !== null && /^https?:$/.test(url.protocol);

const PROXY_PATH = /\/t\/[a-z\d-]+\/mcp\/?$/;

/** The URL may stand among the values of `--allow`. No origin has a path, so it is told by its own. */
export function readArguments(
  given: string | undefined,
  allow: readonly string[],
): { url: URL; origins: Set<string> } {
  const at = given === undefined ? allow.findIndex((text) => PROXY_PATH.test(text.trim())) : -1;
  return {
    url: readProxyUrl(given ?? allow[at] ?? ''),
    origins: readOrigins(allow.filter((_text, index) => index !== at)),
  };
}

export function readProxyUrl(text: string): URL {
  const url = URL.parse(text.trim());
  if (isHttp(url) && PROXY_PATH.test(url.href) && !url.username && !url.password) return url;
  throw new Failure(
    'usage',
    "The URL must be the tenant's proxy URL, such as https://mcp.example.com/t/acme/mcp.",
  );
}

export function readToken(text: string | undefined): string {
  const token = text?.trim();
  if (!token)
    throw new Failure(
      'credential',
      "GATEHOUSE_CONNECTOR_TOKEN must be set to the connector's token.",
    );
  if (!/^[\w-]+$/.test(token))
    throw new Failure(
      'credential',
      'GATEHOUSE_CONNECTOR_TOKEN holds more than a token. Remove any quotes or spaces.',
    );
  return token;
}

export function readOrigins(texts: readonly string[]): Set<string> {
  const origins = new Set(texts.map(readOrigin));
  if (origins.size === 0)
    throw new Failure(
      'usage',
      "Give --allow with each server's origin, such as http://10.0.0.5:4000.",
    );
  if (origins.size > MAX_ORIGINS || JSON.stringify([...origins]).length > GREETING_BYTES)
    throw new Failure(
      'usage',
      `--allow takes at most ${MAX_ORIGINS} origins, of ${GREETING_BYTES} characters together.`,
    );
  return origins;
}

/** A path or a wildcard is refused, since it would seem to mean something that it does not. */
function readOrigin(text: string): string {
  const url = URL.parse(text.trim());
  if (!isHttp(url) || /[*,]/.test(url.host) || url.origin.length > 300)
    throw new Failure(
      'usage',
      'Each --allow must be one origin, such as http://10.0.0.5:4000 or https://wiki.internal, with no wildcard.',
    );
  if (url.href !== `${url.origin}/`)
    throw new Failure(
      'usage',
      `--allow opens a whole origin, and takes no path, query or user. Write ${url.origin} if you mean that.`,
    );
  return url.origin;
}
