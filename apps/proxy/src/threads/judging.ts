import { LRUCache } from 'lru-cache';
import { mismatchOf, type PinnedTool } from '#libs/policy/engine';
import { KnownSecrets } from '#libs/detectors';
import { exactValue, isObject, type JsonObject } from '#libs/base/json';
import { Policy, type PolicyCaller, type PolicyTool } from '#libs/policy';
import { QUESTIONS, type Answers, type Particulars } from '../decision/questions.js';

type Pin = Pick<PinnedTool, 'definition' | 'digest'>;

/** A call's particulars, as they can be copied to a thread. */
export interface Brief extends Pick<Particulars, 'argumentsText' | 'inputResponses'> {
  readonly policy: string;
  readonly secrets: readonly string[];
  readonly caller: PolicyCaller;
  readonly subject: PolicyTool;
  readonly exists: boolean;
  readonly tool: Pin | undefined;
}

/** By their text. A compiled policy takes some tens of times its size. */
const policies = new LRUCache<string, Policy>({
  maxSize: 4 * 2 ** 20,
  sizeCalculation: (_policy, text) => 1000 + text.length,
  memoMethod: (text) => Policy.fromJson(text),
});

function withSchema(tool: Pin): Particulars['tool'] {
  const { inputSchema } = JSON.parse(tool.definition) as JsonObject;
  return { ...tool, inputSchema: isObject(inputSchema) ? inputSchema : {} };
}

function particularsOf({ policy, secrets, exists, tool, ...call }: Brief): Particulars {
  return {
    ...call,
    tenant: { policy: policies.memo(policy), secrets: new KnownSecrets(secrets) },
    host: exists ? {} : undefined,
    tool: tool && withSchema(tool),
    argumentsValue: exactValue(call.argumentsText),
  };
}

export const permitCall = (brief: Brief): Answers['permission'] =>
  QUESTIONS.permission(particularsOf(brief));

/** Answers all that the steps may ask at once, since parsing the arguments is most of the work. */
export function examineCall(brief: Brief): Partial<Answers> {
  const call = particularsOf(brief);
  const permission = QUESTIONS.permission(call);
  // The time that its schema takes would tell a hidden tool from a missing one.
  if (permission.decision === 'deny')
    return { permission, mirrored: QUESTIONS.mirrored(call), recorded: QUESTIONS.recorded(call) };
  return Object.fromEntries(
    Object.entries(QUESTIONS).map(([name, answer]) => [
      name,
      name === 'permission' ? permission : answer(call),
    ]),
  );
}

export interface Output {
  readonly tool: Pin;
  readonly json: string;
}

export const findOutputMismatch = ({ tool, json }: Output): string | undefined =>
  mismatchOf(tool, 'outputSchema', JSON.parse(json), json);
