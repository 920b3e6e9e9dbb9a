import { Button, List, Skeleton, Stack, Text } from '@mantine/core';
import { createContext, use, type ReactNode } from 'react';
import { ApiError } from '#libs/api-client';
import { Note, Shown } from './text.js';

export interface Reading<Data> {
  readonly data: Data | undefined;
  readonly error: Error | null;
  readonly refetch: () => unknown;
}

/** What is shown is from an earlier reading, since the last one failed. */
const Stale = createContext(false);

/** The same request would get the same answer. */
const isFinal = (error: Error): boolean =>
  error instanceof ApiError && ['not_found', 'invalid_request'].includes(error.code);

export function Loading(): ReactNode {
  return (
    <Stack gap="sm" py="xs" role="status" aria-label="Loading">
      {['90%', '70%', '80%'].map((width) => (
        <Skeleton key={width} height={14} width={width} />
      ))}
    </Stack>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }): ReactNode {
  const faults = error instanceof ApiError && error.faults.length > 1 ? error.faults : [];
  return (
    <Note tone="bad">
      <Shown>{error.message}</Shown>
      {faults.length > 0 && (
        <List size="sm" mt={4}>
          {faults.map(({ field, message }, index) => (
            <List.Item key={index}>
              <Shown>{`${field}: ${message}`}</Shown>
            </List.Item>
          ))}
        </List>
      )}
      {retry && !isFinal(error) && (
        <Button size="compact-sm" variant="default" ml="sm" onClick={() => void retry()}>
          Try again
        </Button>
      )}
    </Note>
  );
}

/** That there was nothing a while ago does not say that there is nothing now. */
export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  const stale = use(Stale);
  return (
    <Stack align="center" gap={4} py="xl" px="md" ta="center">
      <Text fw={600}>{stale ? 'Not known just now' : title}</Text>
      <Text size="sm" c="dimmed" maw="32rem">
        {!stale && children}
      </Text>
    </Stack>
  );
}

/** The loading and the error state of a reading. When a later one fails, the last stays under the error. */
export function Loaded<Data>({
  from: { data, error, refetch },
  children,
}: {
  from: Reading<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  return (
    <>
      {error && <Failure error={error} retry={refetch} />}
      <Stale value={error !== null}>
        {data === undefined ? !error && <Loading /> : children(data)}
      </Stale>
    </>
  );
}
