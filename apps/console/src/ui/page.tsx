import { Box, Group, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { ChevronLeftIcon } from '@primer/octicons-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Route } from '#libs/api-client';
import { visible } from '#libs/base/text';
import { useVisit } from '../api/visit.js';
import { Shown, To } from './text.js';

interface Heading {
  readonly title?: string;
  readonly description?: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

export interface Tab {
  readonly href: string;
  readonly label: string;
  /** Hidden from a role that may not use it. */
  readonly needs?: Route;
}

function Header({ title, description, actions, order }: Heading & { order: 1 | 2 }): ReactNode {
  if (!title) return null;
  return (
    <Group justify="space-between" align="flex-start" gap="xs">
      <Box flex="1 1 11rem">
        <Title order={order}>
          <Shown>{title}</Shown>
        </Title>
        {description && (
          <Text size="sm" c="dimmed" mt={2}>
            {description}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

function Tabs({ of, label }: { of: readonly Tab[]; label: string }): ReactNode {
  const [path] = useLocation();
  const { may } = useVisit();
  return (
    <nav className="tabs" aria-label={label}>
      {of
        .filter(({ needs }) => !needs || may(needs))
        .map(({ href, label }) => (
          <Link key={href} href={href} aria-current={href === path ? 'page' : undefined}>
            {label}
          </Link>
        ))}
    </nav>
  );
}

export function Page({
  back,
  tabs,
  children,
  ...heading
}: Heading & { title: string; back?: Tab; tabs?: readonly Tab[] }): ReactNode {
  useDocumentTitle(`${visible(heading.title)} · Gatehouse`);
  return (
    <Stack gap="md" maw="76rem" mx="auto">
      {back && (
        <Box mb={-8}>
          <To href={back.href}>
            <ChevronLeftIcon /> {back.label}
          </To>
        </Box>
      )}
      <Header order={1} {...heading} />
      {tabs && <Tabs of={tabs} label={heading.title} />}
      {children}
    </Stack>
  );
}

export function Section({ children, ...heading }: Heading): ReactNode {
  return (
    <Paper component="section" p="md" bd="1px solid var(--line)" miw={0}>
      <Stack gap="sm">
        <Header order={2} {...heading} />
        {children}
      </Stack>
    </Paper>
  );
}
