import { compileWildcard } from '#libs/policy/constraints';

const MAX_DECODINGS = 8;
const utf8 = new TextDecoder();

function percentDecoded(text: string): string {
  return text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    utf8.decode(Uint8Array.from(run.slice(1).split('%'), (hex) => parseInt(hex, 16))),
  );
}

function decoded(uri: string): string {
  let text = uri.trim();
  for (let round = 0, before = ''; round < MAX_DECODINGS && text !== before; round++) {
    before = text;
    text = percentDecoded(text.replace(/[\t\r\n]/g, '')).normalize('NFKC');
  }
  return text.replaceAll('\\', '/');
}

/** Parsers disagree on where `..` leads, so such a URI may be any of its server's. */
export const hasParentSegment = (uri: string): boolean =>
  /(^|[/:])\.\.([/?#;\s\0]|$)/.test(decoded(uri).replaceAll('\0', '/'));

/** What the most forgiving server would make of a URI that does not climb. */
function resolved(uri: string): string {
  const plain = (decoded(uri).split('\0', 1)[0] ?? '')
    .toLowerCase()
    .replace(/^file:\/\/localhost\//, 'file:/');
  const scheme = /^[a-z][a-z\d+.-]*:/.exec(plain)?.[0] ?? '';
  const segments = plain
    .slice(scheme.length)
    .split('/')
    .filter((segment) => segment !== '' && segment !== '.');
  return scheme + segments.join('/') + (plain.endsWith('/') && segments.length > 0 ? '/' : '');
}

/** As written, resolved, without its query, and as a URL parser gives it. The proxy cannot know which a server uses. */
export function uriVariants(uri: string): string[] {
  const url = URL.parse(uri);
  return [
    uri,
    resolved(uri),
    resolved(uri.split(/[?#]/, 1)[0] ?? ''),
    resolved(url ? `${url.protocol}//${url.host}/${url.pathname}` : uri),
  ];
}

export interface UriPattern {
  readonly text: string;
  readonly matchesEverything: boolean;
  matchesServer(server: string): boolean;
  /** One answer for each of a URI's readings. */
  matchesReadings(readings: readonly string[]): boolean[];
  /** Whether some URI of the template may match. */
  overlaps(template: string): boolean;
  /** Whether every URI that starts so matches, or none; undefined if the rest decides. */
  matchesStart(start: string): boolean | undefined;
}

/** `server/uri` or a lone `*`. */
export function parseUriPattern(text: string): UriPattern | undefined {
  const [, server, uri] = /^([\w*-]+)\/(.+)$/s.exec(text === '*' ? '*/*' : text) ?? [];
  if (server === undefined || uri === undefined) return undefined;
  const matchers = uriVariants(uri).map(compileWildcard);
  const fixed = uri.split('*', 1)[0] ?? '';
  return {
    text,
    matchesEverything: uri === '*',
    matchesServer: compileWildcard(server),
    matchesReadings: (readings) => matchers.map((matches, index) => matches(readings[index] ?? '')),
    matchesStart(start) {
      const whole = uriVariants(start);
      if (uri.endsWith('*') && matchers.every((matches, index) => matches(whole[index] ?? '')))
        return true;
      const [ours, theirs] = [resolved(fixed), resolved(start)];
      return ours.startsWith(theirs) || theirs.startsWith(ours) ? undefined : false;
    },
    overlaps(template) {
      const start = template.split('{', 1)[0] ?? '';
      return fixed.startsWith(start) || (uri.includes('*') && start.startsWith(fixed));
    },
  };
}
