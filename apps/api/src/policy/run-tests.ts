import { inWorkingOrder, runTest, type Registry, type TestResult } from '#libs/policy/engine';
import { PolicyError, type Policy, type PolicyFault, type ReadPolicy } from '#libs/policy';
import { TimeSlicer } from './time-slicer.js';

const MAX_SECONDS = 20;
const MAX_FAULTS = 20;

export function runTests(policy: Policy, registry: Registry): Promise<TestResult[]> {
  const [working, now] = [inWorkingOrder(registry), new Date()];
  return new TimeSlicer(MAX_SECONDS, 'Give the policy fewer tests, or simpler conditions.').map(
    policy.document.tests ?? [],
    (test) => runTest(test, policy, working, now),
  );
}

function located(
  { lineOf }: ReadPolicy,
  results: readonly TestResult[],
  kind: 'failure' | 'doubt',
): PolicyFault[] {
  return results.flatMap(({ [kind]: message }, index) =>
    message === undefined
      ? []
      : [{ line: lineOf(['tests', index]), field: `tests[${index}]`, message }],
  );
}

const inWords = ({ line, field, message }: PolicyFault): string =>
  `line ${line}: ${field} ${message}`;

/** Throws if a test fails, and otherwise gives a warning for each that proves little. */
export async function enforceTests(read: ReadPolicy, registry: Registry): Promise<string[]> {
  const results = await runTests(read.policy, registry);
  const failures = located(read, results, 'failure');
  if (failures.length > 0) throw new PolicyError(failures.slice(0, MAX_FAULTS));
  return located(read, results, 'doubt').map(inWords);
}

/** For a draft that is only tried out, a failure is a warning. */
export async function failedTests(draft: ReadPolicy, registry: Registry): Promise<string[]> {
  const failures = located(draft, await runTests(draft.policy, registry), 'failure');
  if (failures.length === 0) return [];
  return [
    `the draft cannot be saved, since it fails ${failures.length} of its tests`,
    ...failures.slice(0, MAX_FAULTS).map(inWords),
  ];
}
