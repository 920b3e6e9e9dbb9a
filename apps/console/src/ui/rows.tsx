import { Button, Center, Group, Table, VisuallyHidden } from '@mantine/core';
import type { Key, ReactNode } from 'react';
import { Loaded, type Reading } from './states.js';
import { asShown } from './text.js';

interface Layout<Row> {
  readonly label: string;
  readonly keyOf: (row: Row) => Key;
  /** A cell for each heading. A string is shown as text from outside. */
  readonly columns: Readonly<Record<string, (row: Row) => ReactNode>>;
  readonly actions?: (row: Row) => ReactNode;
  readonly empty: ReactNode;
}

interface Paging {
  readonly hasNextPage?: boolean;
  readonly isFetchingNextPage?: boolean;
  readonly fetchNextPage?: () => unknown;
}

export function Rows<Row>({
  rows,
  label,
  keyOf,
  columns,
  actions,
  empty,
}: Layout<Row> & { rows: readonly Row[] }): ReactNode {
  if (rows.length === 0) return empty;
  return (
    <Table className="rows" aria-label={label} verticalSpacing="xs" borderColor="var(--line)">
      <Table.Thead>
        <Table.Tr>
          {Object.keys(columns).map((heading) => (
            <Table.Th key={heading}>{heading}</Table.Th>
          ))}
          {actions && (
            <Table.Th>
              <VisuallyHidden>Actions</VisuallyHidden>
            </Table.Th>
          )}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((row) => (
          <Table.Tr key={keyOf(row)}>
            {Object.entries(columns).map(([heading, cell]) => (
              <Table.Td key={heading} data-label={heading}>
                <div>{asShown(cell(row))}</div>
              </Table.Td>
            ))}
            {actions && (
              <Table.Td>
                <Group gap={6} justify="flex-end">
                  {actions(row)}
                </Group>
              </Table.Td>
            )}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

export function More({ of }: { of: Paging }): ReactNode {
  if (!of.hasNextPage) return null;
  return (
    <Center>
      <Button
        variant="default"
        loading={of.isFetchingNextPage}
        onClick={() => void of.fetchNextPage?.()}
      >
        Show more
      </Button>
    </Center>
  );
}

interface ListProps<Row> {
  readonly from: Reading<Row[]> & Paging;
  readonly empty: ReactNode;
  readonly children: (rows: Row[]) => ReactNode;
}

/** A list from the API, with its loading, error and empty state, and its next page. */
export function LoadedList<Row>({ from, empty, children }: ListProps<Row>): ReactNode {
  return (
    <>
      <Loaded from={from}>{(rows) => (rows.length === 0 ? empty : children(rows))}</Loaded>
      <More of={from} />
    </>
  );
}

/** The same, as a table. */
export function Listing<Row>({
  from,
  ...layout
}: Layout<Row> & Pick<ListProps<Row>, 'from'>): ReactNode {
  return (
    <LoadedList from={from} empty={layout.empty}>
      {(rows) => <Rows rows={rows} {...layout} />}
    </LoadedList>
  );
}
