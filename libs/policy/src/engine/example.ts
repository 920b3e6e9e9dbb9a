import { exactValue } from '#libs/base/json';
import {
  ONE_SUBJECT,
  subjectIn,
  type DatedMark,
  type Example,
  type Policy,
  type PolicyCaller,
} from '#libs/policy';
import type { CheckInput } from './check.js';
import { locate, subjectOf } from './locate.js';
import type { Registry } from './model.js';

export interface ExampleContext {
  readonly policy: Policy;
  readonly registry: Registry;
  readonly now: Date;
  /** Someone who exists, in place of the roles that the example names. */
  readonly caller?: PolicyCaller;
  /** The example's arguments as they were written, since parsing rounds long integers. */
  readonly argumentsText?: string;
}

/** What the checks need to judge a call that is only described. */
export function inputFromExample(example: Example, context: ExampleContext): CheckInput {
  const { roles = [], email = '', claims = {}, arguments: args = {}, at } = example;
  const { policy, registry, caller = { id: '', name: '', email, roles, claims } } = context;
  const asked = subjectIn(example);
  if (!asked) throw new Error(`an example ${ONE_SUBJECT}`);

  const { subject, host, tool: pin } = locate(registry, asked.kind, asked.server, asked.name);
  const argumentsText = context.argumentsText ?? JSON.stringify(args);
  const argumentsValue = exactValue(argumentsText);
  const now = at === undefined ? context.now : new Date(at);
  const call = { caller, tool: subject, argumentsText, argumentsValue, now };
  return { kind: 'call', policy, call, host, pin };
}

/** The marks of the calls that the example says have just succeeded. */
export function supposedMarks({ after = [] }: Example, { policy, call }: CheckInput): DatedMark[] {
  return after
    .map(({ server, name }) => subjectOf('tool', server, name))
    .flatMap((done) => [...policy.flows.marksOfCalling(done), ...policy.flows.marksOfSuccess(done)])
    .map((mark) => ({ ...mark, markedAt: call.now }));
}
