import { SCIM_LIMITS } from '#libs/auth/logins';
import { tryParse } from '#libs/base/json';
import { ScimError } from './error.js';

const COMPARISONS = ['eq', 'ne', 'co', 'sw', 'ew', 'gt', 'ge', 'lt', 'le'] as const;
export type Comparison = (typeof COMPARISONS)[number];

/** Every value is text, since providers write true as `true` and as `"True"`. */
export type Filter =
  | { readonly op: 'and' | 'or'; readonly left: Filter; readonly right: Filter }
  | { readonly op: 'not'; readonly filter: Filter }
  | { readonly op: 'some'; readonly path: string; readonly filter: Filter }
  | { readonly op: 'pr'; readonly path: string }
  | { readonly op: Comparison; readonly path: string; readonly value: string };

/** The target of a PATCH: `attribute`, `attribute[filter]` or `attribute[filter].sub`. */
export interface Path {
  readonly attribute: string;
  readonly filter?: Filter;
  readonly sub?: string;
}

const TOKEN = /"(?:[^"\\]|\\.)*"|[()[\]]|[^\s()[\]"]+|"/gs;
const WORD = /^[^()[\]"]/;

/** The grammar of RFC 7644, section 3.4.2.2. */
class Parser {
  private readonly tokens: string[];
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly fault: 'invalidFilter' | 'invalidPath',
  ) {
    if (text.length > SCIM_LIMITS.filterLength)
      throw new ScimError(
        fault,
        `A filter or path can have at most ${SCIM_LIMITS.filterLength} characters.`,
      );
    this.tokens = text.match(TOKEN) ?? [];
  }

  whole<T>(result: T): T {
    if (this.at < this.tokens.length) this.fail('the end');
    return result;
  }

  filter(): Filter {
    let left = this.conjunction();
    while (this.take('or')) left = { op: 'or', left, right: this.conjunction() };
    return left;
  }

  path(): Path {
    const attribute = this.word('an attribute');
    if (!this.take('[')) return { attribute };
    const filter = this.closedBy(']');
    const sub = this.tokens[this.at]?.startsWith('.') ? this.word('a name').slice(1) : undefined;
    return { attribute, filter, sub };
  }

  private conjunction(): Filter {
    let left = this.term();
    while (this.take('and')) left = { op: 'and', left, right: this.term() };
    return left;
  }

  private term(): Filter {
    if (this.take('(')) return this.closedBy(')');
    if (this.take('not')) return { op: 'not', filter: this.term() };
    const { attribute: path, filter, sub } = this.path();
    if (!filter) return this.comparison(path);
    if (sub === undefined) return { op: 'some', path, filter };
    // Entra ID's `emails[type eq "work"].value eq "…"`, which the RFC has only as a path.
    return { op: 'some', path, filter: { op: 'and', left: filter, right: this.comparison(sub) } };
  }

  private comparison(path: string): Filter {
    if (this.take('pr')) return { op: 'pr', path };
    const op = COMPARISONS.find((name) => this.take(name)) ?? this.fail('an operator such as eq');
    if (op === 'ne' && this.take('null')) return { op: 'pr', path };
    if (op === 'eq' && this.take('null')) return { op: 'not', filter: { op: 'pr', path } };
    // Entra ID's tutorial has values without quotes too.
    const token = this.tokens[this.at] ?? '';
    const value = WORD.test(token) ? token : tryParse(token);
    if (typeof value !== 'string' || /[\0\p{Cs}]/u.test(value)) this.fail('a value');
    this.at += 1;
    return { op, path, value };
  }

  private closedBy(bracket: string): Filter {
    const filter = this.filter();
    return this.take(bracket) ? filter : this.fail(bracket);
  }

  private word(what: string): string {
    const token = this.tokens[this.at] ?? '';
    if (!WORD.test(token)) this.fail(what);
    this.at += 1;
    return token;
  }

  private take(token: string): boolean {
    const isNext = this.tokens[this.at]?.toLowerCase() === token;
    if (isNext) this.at += 1;
    return isNext;
  }

  private fail(expected: string): never {
    const found = this.tokens[this.at] ?? 'the end';
    throw new ScimError(this.fault, `Expected ${expected} and found ${found} in: ${this.text}`);
  }
}

export function parseFilter(text: string): Filter {
  const parser = new Parser(text, 'invalidFilter');
  return parser.whole(parser.filter());
}

export function parsePath(text: string): Path {
  const parser = new Parser(text, 'invalidPath');
  return parser.whole(parser.path());
}
