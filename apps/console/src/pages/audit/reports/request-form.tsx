import { useState, type ReactNode } from 'react';
import { useChange } from '../../../api/queries.js';
import { Form } from '../../../ui/form.js';
import { Hint } from '../../../ui/text.js';
import { PeriodInputs, toInstant } from '../period.js';
import { FormatChoice, type Format } from './formats.js';

export function RequestForm(): ReactNode {
  const [format, setFormat] = useState<Format>('pdf');
  const [period, setPeriod] = useState({ from: '', to: '' });
  const change = useChange((client) =>
    client.call('POST /reports', {
      body: { format, from: toInstant(period.from, 'from'), to: toInstant(period.to, 'to') },
    }),
  );
  return (
    <Form change={change} submit="Create report">
      <FormatChoice value={format} onChange={setFormat} />
      <div className="audit-filters" data-wide>
        <PeriodInputs value={period} onChange={setPeriod} />
      </div>
      <Hint>Leave both empty for the whole log.</Hint>
    </Form>
  );
}
