import { Radio, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Item } from '#libs/api-client';

export type Format = Item<'GET /reports'>['format'];

export const FORMATS: Readonly<Record<Format, { label: string; description: string }>> = {
  pdf: { label: 'PDF summary', description: 'For a person who has ten minutes.' },
  evidence: {
    label: 'Evidence pack',
    description: 'A signed ZIP that an auditor verifies offline.',
  },
  csv: { label: 'CSV', description: 'One event a row, for a spreadsheet.' },
  jsonl: { label: 'JSON Lines', description: 'Every event with its hashed bytes, for scripts.' },
  ocsf: { label: 'OCSF', description: 'One OCSF event a line, for a SIEM.' },
};

export function FormatChoice({
  value,
  onChange,
}: {
  value: Format;
  onChange: (format: Format) => void;
}): ReactNode {
  return (
    <Radio.Group label="Format" value={value} onChange={onChange}>
      <Stack gap="xs" mt={6}>
        {Object.entries(FORMATS).map(([format, words]) => (
          <Radio key={format} value={format} {...words} />
        ))}
      </Stack>
    </Radio.Group>
  );
}
