import { refusalCause, type Answer } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Period } from '../commands/declare.js';
import { EXIT, Failure } from '../terminal/exit.js';
import { note, printJson, show } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { fields, table } from '../terminal/table.js';
import { counted, decided } from '../terminal/text.js';
import { callerId, subjectName } from './names.js';
import { withFileName, printPolicy, readPolicyFile } from './policy-file.js';

type ExplainedDecision = Pick<Answer<'POST /policy/explain'>, 'decision' | 'code' | 'rule'>;

interface Example extends Common {
  readonly kind: 'tool' | 'prompt' | 'resource';
  readonly role?: string[];
  readonly agent?: string;
  readonly args?: string;
  readonly email?: string;
  readonly claims?: string;
  readonly after?: string[];
  readonly at?: string;
  readonly policy?: string;
  readonly expect?: ExplainedDecision['decision'];
}

const CHANGES = {
  newlyDenied: 'Newly refused',
  newlyAllowed: 'Newly allowed',
  newlyHeld: 'Newly held',
  undetermined: 'Undetermined',
} as const;

function verdictText({ decision, code, rule }: ExplainedDecision): string {
  const why = [code, rule && `rule ${rule}`].filter(Boolean).join(', ');
  return why ? `${decided(decision)} (${why})` : decided(decision);
}

/** Sent as it was typed: parsing would round a large number, and hide a repeated key. */
function rawField(name: string, option: string, json: string | undefined): string {
  if (json === undefined) return '';
  try {
    JSON.parse(json);
  } catch (error) {
    throw new Failure('usage', `${option} must be JSON: ${(error as Error).message}`);
  }
  return `,"${name}":${json}`;
}

export async function explain(subject: string, options: Example): Promise<void> {
  const { kind, role: roles, agent, email, after, at, expect } = options;
  if (!roles && !agent) throw new Failure('usage', 'Say who calls: --role or --agent.');
  const raw =
    rawField('arguments', '--args', options.args) + rawField('claims', '--claims', options.claims);
  const draft = options.policy === undefined ? undefined : await readPolicyFile(options.policy);
  const client = await signedIn(options);
  const caller = agent && (await callerId(client, agent));
  const call = JSON.stringify({
    [kind]: kind === 'resource' ? subject : subjectName(subject),
    roles,
    caller,
    email,
    after: after?.map(subjectName),
    at,
    policy: draft?.source,
  });
  const answer = await client
    .call('POST /policy/explain', { body: `${call.slice(0, -1)}${raw}}` })
    .catch(withFileName(draft));

  if (expect && answer.decision !== expect) process.exitCode = EXIT.failed;
  const refusal = answer.steps.find(({ outcome }) => outcome === 'deny');
  const cause = refusal && refusalCause({ ...refusal, exists: answer.exists, roles });
  const told =
    cause && !refusal.conditionFailed ? ['', `The caller is told: ${refusal.reason}.`] : [];
  const steps = table(answer.steps, {
    STEP: ({ step }) => step,
    OUTCOME: ({ outcome }) => decided(outcome),
    RULE: ({ rule }) => rule,
    REASON: (step) => (step === refusal ? cause : undefined) ?? step.reason ?? step.code,
  });
  show(options, answer, [verdictText(answer), '', ...steps, ...told], answer.warnings);
}

export async function replay(
  path: string,
  options: Period & { exitCode?: boolean },
): Promise<void> {
  const file = await readPolicyFile(path);
  const client = await signedIn(options);
  const body = { policy: file.source, from: options.from, to: options.to };
  const answer = await withProgress(options, 'Replaying', () =>
    client.call('POST /policy/replay', { body }).catch(withFileName(file)),
  );

  const counts = Object.entries(CHANGES).map(
    ([change, label]) => [label, answer[change as keyof typeof CHANGES]] as const,
  );
  if (options.exitCode && counts.some(([, count]) => count > 0)) process.exitCode = EXIT.failed;
  const examples = table(answer.examples, {
    CALLS: ({ count }) => count,
    TOOL: ({ tool }) => tool,
    CALLER: ({ caller, roles }) => caller?.name ?? roles,
    NOW: ({ current }) => (current ? verdictText(current) : 'undetermined'),
    DRAFT: ({ draft }) => (draft ? verdictText(draft) : 'undetermined'),
    EXAMPLE: ({ callId }) => callId,
  });
  const totals = fields({ Calls: answer.calls, ...Object.fromEntries(counts) });
  show(
    options,
    answer,
    answer.examples.length > 0 ? [...totals, '', ...examples] : totals,
    answer.warnings,
  );
}

export async function suggest(options: Period): Promise<void> {
  const client = await signedIn(options);
  const body = { from: options.from, to: options.to };
  const answer = await withProgress(options, 'Reading the calls', () =>
    client.call('POST /policy/suggest', { body }),
  );
  if (options.json) return printJson(answer);
  printPolicy(answer.policy);
  note(
    `This is version ${answer.version}, narrowed to ${counted(answer.calls, 'call')}. Nothing was saved.`,
  );
  for (const warning of answer.warnings) note(`Warning: ${warning}`);
}
