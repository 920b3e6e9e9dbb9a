import { isObject, type JsonObject } from '#libs/base/json';

/** How the audit log's room for one call's arguments is shared out, in characters. */

export const MAX_TOTAL = 16_384;
export const MAX_STRING = 4096;
/** What a value costs beside its text, so that many small ones are bounded too. */
export const COST_OF_A_VALUE = 8;
/** Among very many fields, an equal share would keep nothing of any. */
const SMALLEST_SHARE = 1024;
const MOST_FIELDS = MAX_TOTAL / COST_OF_A_VALUE;

const costOfText = (text: string): number => Math.min(text.length, MAX_STRING);

export class Costs {
  private readonly known = new Map<object, number>();

  /** The room that keeping it would take. Counting stops past all the room there is. */
  of(value: unknown): number {
    if (typeof value === 'string') return COST_OF_A_VALUE + costOfText(value);
    if (!Array.isArray(value) && !isObject(value)) return COST_OF_A_VALUE;
    let cost = this.known.get(value);
    if (cost !== undefined) return cost;
    cost = COST_OF_A_VALUE;
    for (const item of Array.isArray(value) ? (value as unknown[]) : Object.keys(value)) {
      cost += Array.isArray(value) ? this.of(item) : this.ofField(value, item as string);
      if (cost > MAX_TOTAL) break;
    }
    this.known.set(value, cost);
    return cost;
  }

  /** The order in which fields get room: the declared ones first, and the small before the large. */
  inOrderOfClaim(object: JsonObject, keys: readonly string[], declared: JsonObject): string[] {
    return keys
      .filter((key, index) => index < MOST_FIELDS || Object.hasOwn(declared, key))
      .map((key) => ({
        key,
        rank: Object.hasOwn(declared, key) ? 0 : 1,
        cost: this.ofField(object, key),
      }))
      .sort((one, other) => one.rank - other.rank || one.cost - other.cost)
      .map(({ key }) => key);
  }

  private ofField(object: JsonObject, key: string): number {
    return costOfText(key) + this.of(object[key]);
  }
}

export const shareOf = (room: number, claims: number): number =>
  Math.min(room, Math.max(SMALLEST_SHARE, Math.floor(room / claims)));
