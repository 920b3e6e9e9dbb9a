import { mapBetweenStrings, mapStrings } from '#libs/base/json';
import { base64Cores } from '../masking/base64-cores.js';
import { REDACTED } from './secret-patterns.js';

type Replace = (secret: string) => string;

const redact: Replace = () => REDACTED;

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

function spellingsOf(secret: string): string[] {
  return [
    secret,
    escaped(secret),
    escaped(secret).replaceAll('/', '\\/'),
    // Through UTF-8, as half of a surrogate pair has no percent-encoding.
    encodeURIComponent(Buffer.from(secret).toString()),
    new URLSearchParams({ '': secret }).toString().slice(1),
    Buffer.from(secret).toString('base64'),
    Buffer.from(secret).toString('hex'),
    ...base64Cores(secret),
  ];
}

const anyOf = (texts: readonly string[], flags: string): RegExp =>
  new RegExp(texts.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), flags);

/** Credentials that Gatehouse holds, to be taken out of whatever would reveal them. */
export class KnownSecrets {
  static readonly NONE = new KnownSecrets([]);

  private readonly spellings: readonly string[];
  private readonly inText: RegExp;
  private readonly inJson: RegExp;
  private readonly mayBeANumber: boolean;

  constructor(readonly values: readonly string[]) {
    // Longest first, so that a secret that contains another goes whole.
    this.spellings = [...new Set(values.filter(Boolean).flatMap(spellingsOf))].sort(
      (a, b) => b.length - a.length,
    );
    this.inText = anyOf(this.spellings, 'g');
    this.inJson = anyOf([...this.spellings.map(escaped), '\\u', '\\/'], '');
    this.mayBeANumber = values.some((secret) => /^\d+$/.test(secret));
  }

  fromText(text: string, replace: Replace = redact): string {
    const shortest = this.spellings.at(-1)?.length ?? Infinity;
    return text.length < shortest ? text : text.replace(this.inText, (found) => replace(found));
  }

  /** Strings without a secret keep their bytes. */
  fromJson(json: string, replace: Replace = redact): string {
    if (this.spellings.length === 0 || !this.inJson.test(json)) return json;
    let previous = '';
    const clean = mapStrings(json, (value) => {
      const isFile = previous === 'blob';
      previous = value;
      return this.fromText(isFile ? this.fromBase64(value, replace) : value, replace);
    });
    if (!this.mayBeANumber) return clean;
    const hide = (number: string): string =>
      this.spellings.includes(number) ? `"${replace(number)}"` : number;
    return mapBetweenStrings(clean, (part) => part.replace(/[\d.eE+-]+/g, hide));
  }

  /** Clients reject a `blob` that is no longer base64. Latin-1 keeps its other bytes. */
  private fromBase64(encoded: string, replace: Replace): string {
    const content = Buffer.from(encoded, 'base64').toString('latin1');
    const clean = this.fromText(content, replace);
    return clean === content ? encoded : Buffer.from(clean, 'latin1').toString('base64');
  }
}
