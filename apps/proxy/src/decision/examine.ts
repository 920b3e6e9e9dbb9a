import { exactValue } from '#libs/base/json';
import { visibleTo } from '../tenants/catalog.js';
import { Overruns } from '../threads/cpu-budget.js';
import type { Call } from '../request.js';
import { refusalFor, refused } from '../step.js';
import type { Snapshot } from '../tenants/snapshot.js';
import type { Brief } from '../threads/judging.js';
import { inThread, isLarge } from '../threads/pool.js';
import { QUESTIONS, type Answers } from './questions.js';

/** A thread's answers, which hold only for the snapshot that it was given. */
export interface Examination {
  readonly on: Snapshot;
  readonly answers: Partial<Answers>;
}

/** Compiling a schema of this size takes some tens of milliseconds. */
const LARGEST_DEFINITION_INLINE = 64 * 2 ** 10;
/** In the form of arguments that were cut, so that a replay knows of the gap. */
const AFTER_FAILURE: Partial<Answers> = {
  recorded: { arguments: { value: { '…': '[1 more]' }, exact: false }, inputResponses: undefined },
};

const overruns = new Overruns();

export const isInDebt = ({ tenant }: Call): boolean => overruns.isInDebt(tenant.id);

/** Runs a check on the main thread, on its tenant's account. */
export function charged<Answer>({ tenant }: Call, check: () => Answer): Answer {
  const began = performance.now();
  try {
    return check();
  } finally {
    overruns.note(tenant.id, performance.now() - began);
  }
}

/** A hidden tool's definition does not count, or the wait would tell the caller that it exists. */
export function isHeavy(call: Call): boolean {
  const { tool, argumentsText, inputResponses = '' } = call;
  return (
    isInDebt(call) ||
    isLarge(argumentsText.length + inputResponses.length) ||
    (tool !== undefined &&
      tool.definition.length > LARGEST_DEFINITION_INLINE &&
      charged(call, () => visibleTo(call)(tool)))
  );
}

/** A call whose checks would hold up other tenants gets their answers from another thread, ahead of its steps. */
export function examined(call: Call): Call | Promise<Call> {
  if (!isHeavy(call)) return call;
  const on = call.tenant;
  return inThread(on.id, 'examineCall', briefOf(call)).then(
    (answers) => ({ ...call, examination: { on, answers } }),
    (error: unknown) =>
      refused({ ...call, examination: { on, answers: AFTER_FAILURE } }, refusalFor(call, error)),
  );
}

export const permissionInThread = (call: Call): Promise<Answers['permission']> =>
  inThread(call.tenant.id, 'permitCall', briefOf(call));

function briefOf(call: Call): Brief {
  const { tenant, tool, argumentsText, inputResponses } = call;
  const { id, name, email, roles, claims } = call.caller;
  const { kind, server, annotations } = call.subject;
  return {
    policy: tenant.policyText,
    secrets: tenant.secrets.values,
    caller: { id, name, email, roles, claims },
    subject: { kind, server, name: call.subject.name, annotations },
    exists: call.host !== undefined,
    tool: tool && { definition: tool.definition, digest: tool.digest },
    argumentsText,
    inputResponses,
  };
}

export function ask<Name extends keyof Answers>(call: Call, question: Name): Answers[Name] {
  const { examination, tenant } = call;
  if (examination?.on === tenant) {
    if (question in examination.answers) return examination.answers[question] as Answers[Name];
    throw new Error('the thread that examined the call failed');
  }

  return charged(call, () => {
    const parsed = call.argumentsValue
      ? call
      : { ...call, argumentsValue: exactValue(call.argumentsText) };
    return QUESTIONS[question](parsed) as Answers[Name];
  });
}
