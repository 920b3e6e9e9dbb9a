import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { THREAT_SCALE } from '#libs/api-client';
import { Quiet, Shown, Tag } from './text.js';

export interface CallFinding {
  readonly detector: string;
  readonly score?: number;
  readonly where?: string;
  readonly through?: readonly string[];
  readonly inDocument?: boolean;
}

export function ThreatScale(): ReactNode {
  return <Quiet>({THREAT_SCALE})</Quiet>;
}

/** What the detectors saw in a call, in its answer or in a definition. */
export function CallFindings({ of }: { of: readonly CallFinding[] }): ReactNode {
  return (
    <Stack gap={6}>
      {of.map(({ detector, score, where, through, inDocument }, index) => (
        <div key={index}>
          <Tag tone="warn">{detector.replaceAll('_', ' ')}</Tag>
          {where && (
            <>
              {' in '}
              <Shown mono>{where}</Shown>
            </>
          )}
          <Quiet>
            {score !== undefined && ` · scores ${score}`}
            {inDocument && ' · in a document, so it does not block'}
            {through?.length ? <Shown>{` · after decoding ${through.join(', ')}`}</Shown> : null}
          </Quiet>
        </div>
      ))}
    </Stack>
  );
}
