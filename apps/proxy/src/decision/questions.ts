import {
  checkPermission,
  checkPlaceholders,
  checkRequirements,
  checkSpelling,
  contentOf,
  mismatchOf,
  type PinnedTool,
} from '#libs/policy/engine';
import { inspectArguments, redactArguments, type KnownSecrets } from '#libs/detectors';
import { mirroredArguments } from '#libs/mcp';
import type { Policy, PolicyCall, PolicyCaller, PolicyTool } from '#libs/policy';

/** The part of a call that the questions are about. */
export interface Particulars {
  readonly tenant: { readonly policy: Policy; readonly secrets: KnownSecrets };
  readonly caller: PolicyCaller;
  readonly subject: PolicyTool;
  readonly host: object | undefined;
  readonly tool?: Pick<PinnedTool, 'definition' | 'digest' | 'inputSchema'>;
  readonly argumentsText: string;
  readonly argumentsValue: unknown;
  readonly inputResponses: string | undefined;
}

function asOfNow({ caller, subject, argumentsText, argumentsValue }: Particulars): PolicyCall {
  return { caller, tool: subject, argumentsText, argumentsValue, now: new Date() };
}

/** All the work that grows with a call's arguments. Each is pure and gives plain data, so any thread can do it. */
export const QUESTIONS = {
  permission: (call) =>
    checkPermission({
      policy: call.tenant.policy,
      call: asOfNow(call),
      exists: call.host !== undefined,
    }),
  spelling: ({ tool, argumentsValue }) => checkSpelling(tool, argumentsValue),
  placeholder: ({ subject, argumentsText, inputResponses }) =>
    checkPlaceholders(subject, argumentsText, inputResponses),
  mismatch: ({ tool, argumentsValue, argumentsText }) =>
    tool && mismatchOf(tool, 'inputSchema', argumentsValue, argumentsText),
  requirements: (call) => checkRequirements(call.tenant.policy, asOfNow(call)),
  findings: ({ subject, tool, argumentsText, inputResponses }) =>
    inspectArguments(contentOf(subject, argumentsText), tool?.inputSchema, inputResponses),
  demands: (call) => call.tenant.policy.demandsOn(asOfNow(call)),
  flowRules: (call) => call.tenant.policy.flows.rulesFor(asOfNow(call)),
  mirrored: ({ tool, argumentsValue }) => mirroredArguments(argumentsValue, tool?.inputSchema),
  recorded: ({ tenant: { secrets }, tool, argumentsText, argumentsValue, inputResponses }) => ({
    arguments: redactArguments(argumentsText, secrets, argumentsValue, tool?.inputSchema),
    inputResponses: inputResponses && redactArguments(inputResponses, secrets).value,
  }),
} satisfies Record<string, (call: Particulars) => unknown>;

export type Answers = {
  readonly [Name in keyof typeof QUESTIONS]: ReturnType<(typeof QUESTIONS)[Name]>;
};
