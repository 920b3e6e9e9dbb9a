import { Center, Paper, Stack, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import type { ReactNode } from 'react';
import { visible } from '#libs/base/text';
import logo from '../logo.svg';
import { Hint, Shown } from '../ui/text.js';

/** The frame of the pages before a sign-in. */
export function Doorway({
  title,
  lead,
  children,
}: {
  title: string;
  lead?: string;
  children: ReactNode;
}): ReactNode {
  useDocumentTitle(`${visible(title)} · Gatehouse`);
  return (
    <Center component="main" mih="90dvh" p="md">
      <Stack w="26rem" maw="100%" gap="lg">
        <Stack align="center" gap={6} ta="center">
          <img src={logo} alt="" width={48} height={48} />
          <Title order={1} mt={6}>
            <Shown>{title}</Shown>
          </Title>
          {lead && <Hint>{lead}</Hint>}
        </Stack>
        <Paper p="lg" bd="1px solid var(--line)">
          <Stack>{children}</Stack>
        </Paper>
      </Stack>
    </Center>
  );
}
