import type { JsonObject } from './object.js';
import type { Outline } from './outline.js';
import { endOfValue, forEachMember } from './scan.js';

/**
 * A JSON object whose values stay as the text that they came in. Changing one member leaves
 * every other with its own digits, escapes and unknown fields.
 */
export class RawObject {
  static readonly EMPTY = new RawObject(new Map());

  private constructor(
    private readonly members: ReadonlyMap<string, string>,
    /** The members that are already taken apart. */
    private readonly inner?: ReadonlyMap<string, RawObject>,
  ) {}

  /** `text` must be valid JSON. Anything but an object reads as an empty one. */
  static of(text: string | undefined): RawObject {
    if (!text?.trimStart().startsWith('{')) return RawObject.EMPTY;
    const members = new Map<string, string>();
    forEachMember(text, (key, start, end) => members.set(key, text.slice(start, end).trim()));
    return new RawObject(members);
  }

  /** The same as `of`, in a time that does not depend on the size of the values. */
  static outlined(text: string, outline: Outline): RawObject {
    const members = new Map<string, string>();
    const inner = new Map<string, RawObject>();
    for (const [key, start, end, below] of outline) {
      const value = text.slice(start, end).trim();
      members.set(key, value);
      if (below) inner.set(key, RawObject.outlined(value, below));
      else inner.delete(key);
    }
    return new RawObject(members, inner);
  }

  get(key: string): string | undefined {
    return this.members.get(key);
  }

  object(key: string): RawObject {
    return this.inner?.get(key) ?? RawObject.of(this.members.get(key));
  }

  keys(): string[] {
    return [...this.members.keys()];
  }

  /** Each change is JSON text; `undefined` removes the member. */
  with(changes: Readonly<Record<string, string | RawObject | undefined>>): RawObject {
    const members = new Map(this.members);
    const inner = this.inner && new Map(this.inner);
    for (const [key, value] of Object.entries(changes)) {
      if (value === undefined) members.delete(key);
      else members.set(key, value.toString());
      if (value instanceof RawObject) inner?.set(key, value);
      else inner?.delete(key);
    }
    return new RawObject(members, inner);
  }

  /** What `JSON.parse` makes of it, but a member is parsed only if it is read. */
  parseOnDemand(): JsonObject {
    const value: JsonObject = {};
    for (const [key, text] of this.members) {
      let parsed: unknown;
      const get = (): unknown =>
        (parsed ??= this.inner?.get(key)?.parseOnDemand() ?? JSON.parse(text));
      Object.defineProperty(value, key, { get, enumerable: true });
    }
    return value;
  }

  toString(): string {
    let text = '';
    for (const [key, value] of this.members)
      text += `${text && ','}${JSON.stringify(key)}:${value}`;
    return `{${text}}`;
  }
}

/** The text of each element of a valid JSON array. Anything else has none. */
export function rawElements(text: string | undefined): string[] {
  if (!text?.trimStart().startsWith('[')) return [];
  const elements: string[] = [];
  for (let start = text.indexOf('[') + 1; start < text.length;) {
    const end = endOfValue(text, start);
    const element = text.slice(start, end).trim();
    if (element) elements.push(element);
    start = end + 1;
  }
  return elements;
}
