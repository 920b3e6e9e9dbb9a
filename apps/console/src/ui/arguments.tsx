import { Switch } from '@mantine/core';
import { Fragment, useState, type ReactNode } from 'react';
import { visible } from '#libs/base/text';
import './arguments.css';
import { count, Quiet, Shown } from './text.js';

const MOST_FIELDS = 100;

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return `list of ${value.length}`;
  if (typeof value !== 'string') return value === null ? 'null' : typeof value;
  const lines = value.split('\n').length;
  if (lines > 1) return `text, ${count(lines, 'line')}`;
  return value === '' ? 'empty text' : 'text';
}

/** A line that starts or ends with a space is quoted, or the space could not be seen. */
function textOf(value: unknown): string {
  const isPlain = typeof value === 'string' && (value === value.trim() || value.includes('\n'));
  return isPlain ? value : (JSON.stringify(value, null, 2) ?? '');
}

/** A call's arguments in full. Each has a box of its own, so that no value can pose as another argument. */
export function CallArguments({ value }: { value: unknown }): ReactNode {
  const [asJson, setAsJson] = useState(false);
  const isRecord = typeof value === 'object' && value !== null && !Array.isArray(value);
  const fields = isRecord ? Object.entries(value) : undefined;
  if (value === undefined || fields?.length === 0) return <Quiet>None</Quiet>;
  const listed = fields && fields.length <= MOST_FIELDS ? fields : undefined;
  return (
    <div className="arguments">
      {listed && !asJson ? (
        <dl>
          {listed.map(([name, field]) => (
            <Fragment key={name}>
              <dt>
                <b>
                  <Shown mono>{name}</Shown>
                </b>{' '}
                <Quiet>{kindOf(field)}</Quiet>
              </dt>
              <dd className="block">{visible(textOf(field))}</dd>
            </Fragment>
          ))}
        </dl>
      ) : (
        <div className="block">{visible(JSON.stringify(value, null, 2))}</div>
      )}
      {listed && (
        <Switch
          mt="xs"
          label="Show as JSON"
          checked={asJson}
          onChange={({ target }) => setAsJson(target.checked)}
        />
      )}
    </div>
  );
}
