import { isObject, type JsonObject } from '#libs/base/json';
import { draftOf, hasKeyword, type Draft } from './dialects.js';
import { canonical } from './equality.js';
import { isKnownFormat } from './formats.js';
import {
  Defaults,
  hasImpossibleEnum,
  markedRequired,
  offeredValues,
  typesOf,
  withNumericBounds,
} from './common-mistakes.js';
import type { Engine } from './patterns.js';
import type { Point } from './interpretations.js';
import { pointerTo, References } from './references.js';
import {
  addToAllOf,
  IN_PLACE,
  referencesInLoops,
  relaxAround,
  type Gaps,
  type Keywords,
  type Part,
} from './relax.js';

export interface Normalized {
  /** 2020-12 with the keywords of the readings. It refuses only what the sound parts of the original refuse. */
  readonly schema: JsonObject;
  /** Each part that is not enforced, and why. */
  readonly unenforced: string[];
}

/** A part while its keywords are read. */
interface PartInProgress {
  readonly part: Part;
  readonly source: JsonObject;
  /** It and the schemas around it that describe the same value, whose defaults count here too. */
  readonly scope: readonly JsonObject[];
  readonly ignoresFormats: boolean;
}

const MAX_NOTES = 50;
const REFERENCE = /^\$(ref|dynamicRef|recursiveRef)$/;
const BOUND = /^(minimum|maximum|exclusiveMinimum|exclusiveMaximum)$/;
const COUNT = /^(min|max)(Length|Items|Properties|Contains)$/;
const ONE_SCHEMA =
  /^(additionalProperties|propertyNames|contains|not|if|then|else|unevaluated(Properties|Items))$/;
const LIST_OF_SCHEMAS = /^(allOf|anyOf|oneOf|prefixItems)$/;
const DECLARES_MEMBERS = /^(properties|patternProperties|prefixItems)$/;
const SHARES_DEFAULTS = /^(allOf|anyOf|then|else|dependentSchemas|dependencies)$/;

const isName = (value: unknown): value is string => typeof value === 'string';

const firstWay = (point: Point): JsonObject => ({ firstWay: point });

/** Such forms are a choice of arguments, and a malformed one must not let two pass together. */
const differInRequired = (forms: unknown): boolean =>
  Array.isArray(forms) &&
  new Set(forms.filter(isObject).flatMap(({ required }) => (required ? [canonical(required)] : [])))
    .size > 1;

/** Copies the keywords that can be enforced, and keeps track of the gaps that the others leave. */
export class Normalizer {
  private readonly draft: Draft;
  private readonly references: References;
  private readonly defaults: Defaults;
  private readonly parts = new Map<JsonObject, Part>();
  private readonly targets = new Map<Part, number>();
  private readonly gaps: Gaps = { loose: new Set(), incomplete: new Set() };
  private readonly notes = new Set<string>();

  constructor(
    private readonly root: JsonObject | boolean,
    private readonly engine: Engine,
  ) {
    this.draft = draftOf(isObject(root) ? root.$schema : undefined);
    this.references = new References(root, this.draft);
    this.defaults = new Defaults(this.references);
  }

  run(): Normalized {
    const root = this.read(this.root, '', []);
    this.cutLoops();
    relaxAround(this.gaps, ({ pointer }, keyword, reason) =>
      this.note(pointerTo(pointer, keyword), reason),
    );
    const $defs = Object.fromEntries([...this.targets].map(([{ schema }, at]) => [at, schema]));
    return { schema: { allOf: [root.schema], $defs }, unenforced: [...this.notes] };
  }

  private note(pointer: string, reason: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(`${pointer}: ${reason}`);
    else this.notes.add('and more');
  }

  private skip(part: Part, keyword: string, reason: string): void {
    part.skipped.add(keyword);
    this.gaps.loose.add(part);
    if (IN_PLACE.test(keyword) || DECLARES_MEMBERS.test(keyword)) this.gaps.incomplete.add(part);
    this.note(pointerTo(part.pointer, keyword), reason);
  }

  private read(
    source: unknown,
    pointer: string,
    around: readonly JsonObject[],
    ignoresFormats = false,
  ): Part {
    const known = isObject(source) && this.parts.get(source);
    if (known) return known;
    const keywords: Keywords = {};
    const offered = isObject(source) ? offeredValues(source) : [];
    const isOffered = { allOf: [{ enum: offered }, firstWay('offers')] };
    const schema = offered.length > 0 ? { if: isOffered, else: keywords } : keywords;
    const part: Part = { pointer, schema, keywords, skipped: new Set(), usedBy: [] };

    if (isObject(source)) {
      this.parts.set(source, part);
      this.readKeywords({ part, source, scope: [source, ...around], ignoresFormats });
    } else if (source === false) {
      keywords.allOf = [false];
    } else if (source !== true) {
      this.gaps.loose.add(part);
      this.gaps.incomplete.add(part);
      this.note(pointer, 'it is not a schema');
    }
    return part;
  }

  private child(
    reading: PartInProgress,
    keyword: string,
    source: unknown,
    key?: string | number,
  ): unknown {
    if (typeof source === 'boolean') return source;
    const { part, scope } = reading;
    const under = pointerTo(part.pointer, keyword);
    const pointer = key === undefined ? under : pointerTo(under, key);
    const ignoresFormats =
      keyword === 'oneOf' ? differInRequired(reading.source.oneOf) : reading.ignoresFormats;
    const child = this.read(
      source,
      pointer,
      SHARES_DEFAULTS.test(keyword) ? scope : [],
      ignoresFormats,
    );
    child.usedBy.push({ part, keyword });
    return child.schema;
  }

  private readKeywords(reading: PartInProgress): void {
    const { part, source } = reading;
    // Up to draft 7, a reference replaces the schema that holds it.
    const isReplaced = this.draft <= 7 && isName(source.$ref);
    const entries = Object.entries(isReplaced ? { $ref: source.$ref } : withNumericBounds(source));
    for (const [keyword, value] of entries) {
      // Go and Java write null for a keyword that is not set.
      if ((value === null && keyword !== 'const') || !hasKeyword(this.draft, keyword)) continue;
      const flaw = this.readKeyword(reading, keyword, value);
      if (flaw) this.skip(part, keyword, flaw);
    }
    if (isReplaced) return;
    this.readItems(reading);
    this.readRequired(reading);
    this.relaxSiblings(reading);
  }

  /** Gives the flaw, if there is one. */
  private readKeyword(
    reading: PartInProgress,
    keyword: string,
    value: unknown,
  ): string | undefined {
    const { part, source } = reading;
    const keep = (kept: unknown): undefined => void (part.keywords[keyword] = kept);

    if (REFERENCE.test(keyword)) return this.readReference(reading, keyword);
    if (BOUND.test(keyword)) return Number.isFinite(value) ? keep(value) : 'it is not a number';
    if (COUNT.test(keyword))
      return Number.isInteger(value) && Number(value) >= 0 ? keep(value) : 'it is not a count';
    if (ONE_SCHEMA.test(keyword)) return keep(this.child(reading, keyword, value));
    if (LIST_OF_SCHEMAS.test(keyword)) {
      if (!Array.isArray(value) || value.length === 0) return 'it is not a list of schemas';
      const schemas = value.map((item, at) => this.child(reading, keyword, item, at));
      // References are there already.
      const earlier = (part.keywords[keyword] ?? []) as unknown[];
      return keep([...earlier, ...schemas]);
    }
    switch (keyword) {
      case 'type':
        if (value === 'any') return undefined;
        return typesOf(source) ? keep(typesOf(source)) : 'it is not a type of JSON Schema';
      case 'enum':
        if (!Array.isArray(value)) return 'it is not a list';
        return hasImpossibleEnum(source) ? 'it lists no value of the right type' : keep(value);
      case 'const':
        return keep(value);
      case 'multipleOf':
        return Number.isFinite(value) && Number(value) > 0 ? keep(value) : 'it is not above 0';
      case 'uniqueItems':
        return typeof value === 'boolean' ? keep(value) : 'it is not true or false';
      case 'pattern':
        if (!isName(value)) return 'it is not a string';
        return this.engine(value).flaw ?? keep(value);
      case 'format':
        // One reading ignores it, but another may tell the forms of a `oneOf` apart by it.
        if (isKnownFormat(value) && !reading.ignoresFormats) part.keywords.checkedFormat = value;
        return undefined;
      case 'properties':
      case 'patternProperties':
      case 'dependencies':
      case 'dependentRequired':
      case 'dependentSchemas':
        // PHP writes an empty object as an empty list.
        if (Array.isArray(value) && value.length === 0) return undefined;
        return isObject(value)
          ? keep(Object.fromEntries(this.readMembers(reading, keyword, value)))
          : 'it is not an object';
      default:
        return undefined;
    }
  }

  private *readMembers(
    reading: PartInProgress,
    keyword: string,
    members: JsonObject,
  ): Generator<[string, unknown]> {
    for (const [name, member] of Object.entries(members)) {
      const flaw = keyword === 'patternProperties' && this.engine(name).flaw;
      const listsNames = keyword === 'dependentRequired' || keyword === 'dependencies';
      if (flaw) this.skip(reading.part, keyword, flaw);
      else if (listsNames && Array.isArray(member) && member.every(isName))
        yield [
          name,
          this.stillRequired(reading, member, { dependentRequired: { [name]: member } }),
        ];
      else if (keyword !== 'dependentRequired')
        yield [name, this.child(reading, keyword, member, name)];
      else this.skip(reading.part, keyword, 'one of its members is not a list of names');
    }
  }

  private readReference({ part, source }: PartInProgress, keyword: string): string | undefined {
    const found = this.references.resolve(source, keyword);
    if (found === undefined) return 'it does not name one schema within this one';
    const pointer = this.references.pointerOf(found) ?? pointerTo(part.pointer, keyword);
    const target = this.read(found, pointer, []);
    if (!this.targets.has(target)) this.targets.set(target, this.targets.size);
    // A part of its own, so that a loop can be cut here.
    const keywords = { $ref: `#/$defs/${this.targets.get(target)}` };
    const link = { ...part, schema: keywords, keywords, usedBy: [{ part, keyword }] };
    target.usedBy.push({ part: link, keyword });
    addToAllOf(part.keywords, keywords);
    return undefined;
  }

  /** Before 2020-12, a tuple is a list under `items`, and `additionalItems` is for the rest. */
  private readItems(reading: PartInProgress): void {
    const { part, source } = reading;
    const { items } = source;
    const isTuple = Array.isArray(items);
    if (isTuple && items.length > 0)
      part.keywords.prefixItems = items.map((item, at) => this.child(reading, 'items', item, at));
    const keyword = isTuple ? 'additionalItems' : 'items';
    if ((source[keyword] ?? null) !== null)
      part.keywords.items = this.child(reading, keyword, source[keyword]);
  }

  private readRequired(reading: PartInProgress): void {
    const { part, source } = reading;
    const { keywords } = part;
    // True or false is draft 3's mark, which the schema around this one reads.
    const listed = typeof source.required === 'boolean' ? [] : (source.required ?? []);
    if (!Array.isArray(listed) || !listed.every(isName))
      this.skip(part, 'required', 'it is not a list of names');
    const marked = markedRequired(source);
    const names = [
      ...new Set([...(Array.isArray(listed) ? listed.filter(isName) : []), ...marked]),
    ];
    if (names.length === 0) return;
    keywords.required = this.stillRequired(reading, names, { required: names });

    // A name that is required cannot be meant to be forbidden.
    const declared = (keywords.properties ?? {}) as JsonObject;
    const undeclared = names.filter((name) => !Object.hasOwn(declared, name));
    if (keywords.additionalProperties !== false || undeclared.length === 0) return;
    if (keywords.patternProperties) return;
    keywords.properties = { ...declared, ...Object.fromEntries(undeclared.map((n) => [n, true])) };
    this.gaps.loose.add(part);
  }

  /** `literal` demands all the names, in the readings that supply no default. */
  private stillRequired(
    { part, scope }: PartInProgress,
    names: readonly string[],
    literal: JsonObject,
  ): string[] {
    const required = this.defaults.stillRequired(names, scope);
    if (required.length < names.length)
      addToAllOf(part.keywords, { if: literal, else: firstWay('defaults') });
    return required;
  }

  /** Keywords whose meaning rests on one beside them that was skipped. */
  private relaxSiblings({ part, source }: PartInProgress): void {
    const { keywords } = part;
    const drop = (keyword: string, sibling: string): void => {
      if (keywords[keyword] === undefined || !part.skipped.has(sibling)) return;
      Reflect.deleteProperty(keywords, keyword);
      this.skip(part, keyword, `it depends on ${sibling}, which could not all be read`);
    };
    drop('additionalProperties', 'properties');
    drop('additionalProperties', 'patternProperties');
    drop('items', 'prefixItems');
    // Left out, it would be 1.
    if (part.skipped.has('minContains')) keywords.minContains = 0;
    // OpenAPI chooses the form by one property, so a value may fit several.
    if (isObject(source.discriminator) && keywords.oneOf) {
      addToAllOf(keywords, { anyOf: keywords.oneOf });
      delete keywords.oneOf;
    }
  }

  private cutLoops(): void {
    for (const link of referencesInLoops(this.targets.keys())) {
      delete link.keywords.$ref;
      this.skip(link, '$ref', 'it leads back to itself');
    }
  }
}
