import { LRUCache } from 'lru-cache';
import { exactValue, isObject, type JsonObject } from '#libs/base/json';
import { KnownSecrets, redactArguments } from '#libs/detectors';
import { mirroredArguments, type Mirrored } from '#libs/mcp';
import { Policy } from '#libs/policy';
import { mismatchOf, prepare, type CheckInput, type Plan } from '#libs/policy/engine';

type Pin = NonNullable<CheckInput['pin']>;

/** All the work that grows with a call's arguments, as plain data. */
export interface CallAnalysis {
  readonly plan: Plan;
  /** For its record, without secrets. A running call has been recorded, and has none. */
  readonly recorded?: {
    readonly arguments: { readonly value: unknown; readonly exact: boolean };
    readonly inputResponses?: unknown;
  };
  /** Only from a thread: on the main one, it is worked out if it is needed. */
  readonly mirrored?: Mirrored;
}

export function prepareCall(input: CheckInput, secrets: KnownSecrets): CallAnalysis {
  const { kind, call, pin, inputResponses } = input;
  const plan = prepare(input);
  if (kind === 'running') return { plan };
  const { argumentsText = '{}', argumentsValue } = call;
  const recorded = {
    arguments: redactArguments(argumentsText, secrets, argumentsValue, pin?.inputSchema),
    inputResponses: inputResponses && redactArguments(inputResponses, secrets).value,
  };
  return { plan, recorded };
}

/** A `CheckInput` as it is copied to a thread: text in place of what is compiled or parsed. */
export interface CopiedInput extends Omit<CheckInput, 'policy' | 'pin'> {
  readonly policy: string;
  readonly pin: Omit<Pin, 'inputSchema'> | undefined;
  readonly secrets: readonly string[];
}

/** By their text. A compiled policy takes some tens of times its size. */
const policies = new LRUCache<string, Policy>({
  maxSize: 4 * 2 ** 20,
  sizeCalculation: (_policy, text) => 1000 + text.length,
  memoMethod: (text) => Policy.fromJson(text),
});

function withSchema(pin: Omit<Pin, 'inputSchema'>): Pin {
  const { inputSchema } = JSON.parse(pin.definition) as JsonObject;
  return { ...pin, inputSchema: isObject(inputSchema) ? inputSchema : {} };
}

export function prepareCopiedCall({ secrets, ...copied }: CopiedInput): CallAnalysis {
  const argumentsValue = exactValue(copied.call.argumentsText ?? '{}');
  const input: CheckInput = {
    ...copied,
    policy: policies.memo(copied.policy),
    call: { ...copied.call, argumentsValue },
    pin: copied.pin && withSchema(copied.pin),
  };
  const mirrored = mirroredArguments(argumentsValue, input.pin?.inputSchema);
  return { ...prepareCall(input, new KnownSecrets(secrets)), mirrored };
}

export interface Output {
  readonly tool: Pick<Pin, 'definition' | 'digest'>;
  readonly json: string;
}

export const findOutputMismatch = ({ tool, json }: Output): string | undefined =>
  mismatchOf(tool, 'outputSchema', JSON.parse(json), json);
