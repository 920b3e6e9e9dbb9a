import { LRUCache } from 'lru-cache';
import { mayHoldBigints, RawObject } from '#libs/base/json';
import { Budget } from '#libs/policy';
import { compileSchema } from '#libs/policy/schemas';
import {
  argumentsOf,
  objecting,
  PASS,
  stateless,
  type CheckInput,
  type Judgement,
} from '../check.js';
import type { PinnedTool } from '../model.js';

type Validate = (value: unknown, json: string) => string | undefined;

const SMALL_VALUE = 16_384;
/** The keywords whose cost can outgrow the value. */
const COSTLY = /"(\$(dynamic|recursive)?[rR]ef|pattern(Properties)?)"/;

/** It makes a compiled pattern far larger than its text. */
const COUNTED_REPEAT = /\d\d,?\}[^,}\]]/;

/** By digest, so that they outlive snapshots. */
const validators = new LRUCache<string, Validate>({ max: 20_000, maxSize: 32 * 2 ** 20 });

/** A schema that does not compile was flagged, and an admin accepted the tool without it. */
function compile(text: string | undefined): Validate {
  const compiled = text === undefined ? undefined : compileSchema(JSON.parse(text));
  if (!compiled || 'fault' in compiled) return () => undefined;
  const costly = COSTLY.test(text ?? '');
  return (value, json) =>
    Budget.forParsing().attempt(
      () => compiled.validate(value, mayHoldBigints(json)),
      costly || json.length > SMALL_VALUE,
      'the value is too large or too intricate to check against the schema',
    );
}

/** Why `value`, which was read from `json`, does not fit one of the tool's pinned schemas. */
export function mismatchOf(
  tool: Pick<PinnedTool, 'definition' | 'digest'>,
  schema: 'inputSchema' | 'outputSchema',
  value: unknown,
  json: string,
): string | undefined {
  const key = `${tool.digest}/${schema}`;
  let validate = validators.get(key);
  if (!validate) {
    const text = RawObject.of(tool.definition).get(schema);
    validators.set(key, (validate = compile(text)), {
      size: 1 + (text?.length ?? 0) + (COUNTED_REPEAT.test(text ?? '') ? 100_000 : 0),
    });
  }
  return validate(value, json);
}

const mismatchIn = ({ pin, call }: CheckInput): string | undefined =>
  pin && mismatchOf(pin, 'inputSchema', argumentsOf(call), call.argumentsText ?? '{}');

function judgeMismatch({ policy, host }: CheckInput, reason: string | undefined): Judgement {
  if (!reason) return PASS;
  const observed = policy.observes || host?.settings.validation === 'warn';
  return objecting({ code: 'schema_mismatch', reason, observed });
}

/** The arguments must fit the tool's pinned schema. */
export const schema = stateless({
  id: 'schema',
  appliesTo: ['call'],
  prepare: (input) => judgeMismatch(input, mismatchIn(input)),
  recall(input, recorded) {
    const own = [recorded, ...recorded.observed].find(({ code }) => code === 'schema_mismatch');
    if (own || recorded.passed) return judgeMismatch(input, own?.reason);
    const mismatch = mismatchIn(input);
    // What stands in for a value may be all that does not fit.
    if (mismatch && recorded.arguments !== 'exact' && recorded.assume() === 'best') return PASS;
    return judgeMismatch(input, mismatch);
  },
});
