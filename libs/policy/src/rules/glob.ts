import { compileWildcard } from '#libs/policy/constraints';

export interface NamePattern {
  readonly text: string;
  matchesServer(server: string): boolean;
  matches(item: { readonly server: string; readonly name: string }): boolean;
}

/** `server/name` or a lone `*`. The halves match apart, so a `*` never spans the first slash. */
export function parseNamePattern(text: string): NamePattern | undefined {
  const [, server, name] = /^([\w*-]+)\/(.+)$/s.exec(text === '*' ? '*/*' : text) ?? [];
  if (server === undefined || name === undefined) return undefined;
  const [matchesServer, matchesName] = [compileWildcard(server), compileWildcard(name)];
  return {
    text,
    matchesServer,
    matches: (item) => matchesServer(item.server) && matchesName(item.name),
  };
}
