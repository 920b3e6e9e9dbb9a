import { z } from 'zod';
import { argumentsSchema, type ArgumentsCheck } from '#libs/policy/constraints';
import type { JsonObject } from '#libs/base/json';
import { isGap, knownAlong, type Gaps } from './gaps.js';

/** These take time in proportion to the value and the rule. The others run a parser. */
const PROPORTIONAL = new Set(['path', 'url', 'oneOf', 'noneOf', 'optional', 'ignoreCase']);
const QUICK = { characters: 4096, product: 2 ** 20 };

/** The `arguments` of a `require` rule. */
export class Requirement {
  private parts: { steps: string[]; check: ArgumentsCheck }[] | undefined;

  /** Arguments of up to this many characters are sure to be checked quickly. */
  readonly quickUpTo: number;

  constructor(
    readonly check: ArgumentsCheck,
    private readonly written: JsonObject,
  ) {
    const kinds = Object.values(written).flatMap((constraints) => Object.keys(constraints ?? {}));
    this.quickUpTo = kinds.every((kind) => PROPORTIONAL.has(kind))
      ? Math.min(QUICK.characters, QUICK.product / JSON.stringify(written).length)
      : 0;
  }

  /** Each key with its steps: `files[].path` has `files`, `[]` and `path`. */
  get keys(): [key: string, steps: string[]][] {
    return Object.keys(this.written).map((key) => [key, key.replaceAll('[]', '.[]').split('.')]);
  }

  checkWithGaps({ arguments: args, assume, onAssumed }: Gaps): string | undefined {
    this.parts ??= this.keys.map(([key, steps]) => ({
      steps,
      check: argumentsSchema.parse({ [key]: this.written[key] }),
    }));
    for (const { steps, check } of this.parts) {
      let open = false as boolean;
      const known = knownAlong(args, steps, () => (open = true));
      if (open) onAssumed?.();
      if (open && assume === 'worst') return `${steps[0]} was not recorded whole`;
      const objection = isGap(known) ? undefined : check(known);
      if (objection !== undefined) return objection;
    }
    return undefined;
  }
}

export const requirementSchema = z
  .unknown()
  .transform((written, context) => {
    const { data: check, error } = argumentsSchema.safeParse(written);
    for (const issue of error?.issues ?? []) context.addIssue({ ...issue });
    return check ? new Requirement(check, written as JsonObject) : z.NEVER;
  })
  .describe('The constraints on each argument, by a key such as `path` or `files[].path`.');
