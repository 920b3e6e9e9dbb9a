import type { ReactNode } from 'react';
import { DecisionTag } from '../../ui/decision.js';
import { entryOf } from '../../ui/records.js';
import { Tag, type Tone } from '../../ui/text.js';

const OUTCOMES: Readonly<Record<string, [Tone, string]>> = {
  success: ['plain', 'Succeeded'],
  failure: ['bad', 'Failed'],
  tool_error: ['warn', 'Tool error'],
  rpc_error: ['warn', 'Protocol error'],
  input_required: ['info', 'Asked for input'],
  withheld: ['bad', 'Withheld'],
  unknown: ['warn', 'Outcome unknown'],
  pending: ['plain', 'Asked'],
  approved: ['good', 'Approved'],
  denied: ['bad', 'Denied'],
  refused: ['bad', 'Refused'],
  untrusted: ['warn', 'Untrusted'],
  noticed: ['warn', 'Noticed'],
  running: ['info', 'Running'],
  intact: ['good', 'Intact'],
  gap: ['warn', 'Gap'],
  broken: ['bad', 'Broken'],
  lost: ['bad', 'Lost'],
  ready: ['good', 'Ready'],
  failed: ['bad', 'Failed'],
};

export function OutcomeTag({ outcome }: { outcome: string }): ReactNode {
  if (outcome === '') return null;
  if (['allow', 'deny', 'hold'].includes(outcome)) return <DecisionTag decision={outcome} />;
  const plain = outcome.charAt(0).toUpperCase() + outcome.slice(1).replaceAll('_', ' ');
  const [tone, label] = entryOf(OUTCOMES, outcome) ?? ['plain', plain];
  return <Tag tone={tone}>{label}</Tag>;
}

export const duration = (ms: number): string =>
  ms < 1000 ? `${ms.toLocaleString()} ms` : `${(Math.round(ms / 100) / 10).toLocaleString()} s`;
