import { Text } from '@mantine/core';
import {
  CheckCircleFillIcon,
  ClockFillIcon,
  EyeIcon,
  SkipIcon,
  XCircleFillIcon,
  type Icon,
} from '@primer/octicons-react';
import type { ReactNode } from 'react';
import { refusalCause, type Answer } from '#libs/api-client';
import { Hint, Note, Quiet, Shown, type Tone } from '../../../ui/text.js';
import { Warnings } from '../../../ui/warnings.js';

type Explained = Answer<'POST /policy/explain'>;
type ExplainedStep = Explained['steps'][number];

/** In the order in which they run. A check that is not here is shown by its id. */
const CHECKS: Readonly<Partial<Record<ExplainedStep['step'], string>>> = {
  admission: "The caller's credential and request limit",
  suspension: 'Suspension of the caller',
  permit: 'Allow and deny rules',
  pin: "Changes to the tool's definition",
  spelling: "Spelling of the arguments' names",
  placeholder: 'Placeholders of masked values',
  schema: "Arguments against the tool's schema",
  require: 'Require rules',
  inspect: 'Inspection for threats',
  account: 'Linked account at the server',
  continuation: "Answer to the server's question",
  flow: 'Flow rules, on earlier calls',
  approve: 'Need for approval',
  limit: "The tool's rate limits",
};

const OUTCOMES: Readonly<Record<ExplainedStep['outcome'] | 'unreached', [string, Tone, Icon]>> = {
  pass: ['Passed', 'good', CheckCircleFillIcon],
  deny: ['Refused', 'bad', XCircleFillIcon],
  hold: ['Held', 'warn', ClockFillIcon],
  observed: ['Only observed', 'info', EyeIcon],
  unreached: ['Not reached', 'plain', SkipIcon],
};

const DECISIONS = {
  allow: ['Allowed', 'good'],
  deny: ['Refused', 'bad'],
  hold: ['Held for approval', 'warn'],
} as const;

/** On a phone, the answer is below the form. The wait lets a change of page scroll to the top first. */
function reveal(element: HTMLElement | null): void {
  requestAnimationFrame(() => element?.scrollIntoView({ block: 'nearest' }));
}

function Check({
  label,
  step,
  cause,
}: {
  label: string;
  step?: ExplainedStep;
  cause?: string;
}): ReactNode {
  const [word, tone, Mark] = OUTCOMES[step?.outcome ?? 'unreached'];
  return (
    <li data-tone={tone}>
      <Mark />
      <div>
        {step ? label : <Quiet>{label}</Quiet>}
        {step?.rule && (
          <Hint>
            Rule <Shown mono>{step.rule}</Shown>
          </Hint>
        )}
        {cause && (
          <Text size="sm">
            <Shown>{`Why: ${cause}.`}</Shown>
          </Text>
        )}
        {step?.reason && !(cause && step.conditionFailed) && (
          <Hint>{cause ? `The caller is told: ${step.reason}.` : step.reason}</Hint>
        )}
      </div>
      <span className="policy-outcome">{word}</span>
    </li>
  );
}

export function Explanation({
  of: { decision, code, rule, exists, steps, warnings },
  roles,
  withoutArguments,
}: {
  of: Explained;
  roles?: readonly string[];
  withoutArguments: boolean;
}): ReactNode {
  const [word, tone] = DECISIONS[decision];
  const causeOf = (step: ExplainedStep): string | undefined =>
    step.outcome === 'deny' ? refusalCause({ ...step, exists, roles }) : undefined;
  const needsArguments = steps.some(({ step, outcome }) => step === 'schema' && outcome === 'deny');
  const known = Object.entries(CHECKS);
  const last = known.findLastIndex(([name]) => steps.some(({ step }) => step === name));
  const unreached = decision === 'deny' ? known.slice(last + 1) : [];
  return (
    <>
      <div className="policy-decision" ref={reveal}>
        <Note tone={tone}>
          <b>{word}</b>
          {rule && (
            <>
              {' '}
              by the rule <Shown mono>{rule}</Shown>
            </>
          )}
          {decision === 'deny' && code && (
            <>
              {' '}
              with the code <Shown mono>{code}</Shown>
            </>
          )}
          .{withoutArguments && needsArguments && ' This tool needs arguments: add them to go on.'}
        </Note>
      </div>
      <Warnings title="Warnings" of={warnings} />
      <ol className="policy-steps" aria-label="Checks">
        {steps.map((step, at) => (
          <Check
            key={at}
            label={CHECKS[step.step] ?? step.step}
            step={step}
            cause={causeOf(step)}
          />
        ))}
        {unreached.map(([name, label]) => (
          <Check key={name} label={label} />
        ))}
      </ol>
    </>
  );
}
