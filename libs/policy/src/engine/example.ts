import { inspectArguments } from '#libs/detectors';
import {
  ONE_SUBJECT,
  subjectIn,
  type DatedMark,
  type Example,
  type Policy,
  type PolicyCall,
  type PolicyCaller,
} from '#libs/policy';
import type { Facts } from './decide.js';
import { locate, subjectOf } from './locate.js';
import type { Question, Registry } from './model.js';
import { checkPlaceholders } from './placeholders.js';
import { checkSpelling } from './spelling.js';
import { checkPin } from './standing.js';
import { contentOf } from './threat.js';

/** Someone who exists, in place of the roles that an example names. */
export interface KnownCaller extends PolicyCaller {
  readonly suspended: boolean;
  readonly marks: readonly DatedMark[];
}

export interface Setting {
  readonly policy: Policy;
  readonly registry: Registry;
  readonly now: Date;
  readonly caller?: KnownCaller;
  /** The example's arguments as they were written, since parsing rounds long integers. */
  readonly argumentsText?: string;
}

/** What `decide` needs to judge a call that is only described. */
export function pose(example: Example, setting: Setting): [Question, Facts] {
  const { policy, registry, caller: known } = setting;
  const { roles = [], email = '', claims = {}, arguments: args = {}, after = [], at } = example;
  const asked = subjectIn(example);
  if (!asked) throw new Error(`an example ${ONE_SUBJECT}`);

  const { subject, host, tool } = locate(registry, asked.kind, asked.server, asked.name);
  const argumentsText = setting.argumentsText ?? JSON.stringify(args);
  const now = at === undefined ? setting.now : new Date(at);
  const caller = known ?? { id: '', name: '', email, roles, claims };
  const call: PolicyCall = { caller, tool: subject, argumentsText, now };
  const supposed = after
    .map(({ server, name }) => subjectOf('tool', server, name))
    .flatMap((done) => [...policy.flows.marksOfCalling(done), ...policy.flows.marksOfSuccess(done)])
    .map((mark) => ({ ...mark, markedAt: now }));
  return [
    { policy, call, exists: host !== undefined },
    {
      suspended: known?.suspended ?? false,
      host,
      marks: [...(known?.marks ?? []), ...supposed],
      pin: () => checkPin(tool),
      spelling: () => checkSpelling(tool, args),
      placeholder: () => checkPlaceholders(subject, argumentsText),
      mismatch: () => tool && registry.mismatchOf(tool, args, argumentsText),
      findings: () => inspectArguments(contentOf(subject, argumentsText), tool?.inputSchema),
    },
  ];
}
