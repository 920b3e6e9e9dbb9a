import type { ReactNode } from 'react';
import { Note, Shown, type Tone } from './text.js';

export function Warnings({
  of,
  title,
  tone = 'warn',
}: {
  of: readonly string[];
  title: string;
  tone?: Tone;
}): ReactNode {
  if (of.length === 0) return null;
  return (
    <Note tone={tone}>
      <b>{title}</b>
      <ul className="warnings">
        {of.map((warning, index) => (
          <li key={index}>
            <Shown>{warning}</Shown>
          </li>
        ))}
      </ul>
    </Note>
  );
}

/** A form's outcome, if the API has warnings about what it saved. */
export const savedWithWarnings =
  (noun: string) =>
  ({ warnings }: { warnings: readonly string[] }): ReactNode =>
    warnings.length > 0 && <Warnings title={`The ${noun} is saved, with warnings`} of={warnings} />;
