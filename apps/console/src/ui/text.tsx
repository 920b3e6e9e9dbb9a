import { Anchor, Group, Text } from '@mantine/core';
import { Fragment, type ReactNode } from 'react';
import { Link } from 'wouter';
import { visible } from '#libs/base/text';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const LONG_WORD = /\S{13}/;

/** Text from a user, an agent or a server. What would be invisible, or turn the text around, is spelt out. */
export function Shown({ children, mono }: { children: string; mono?: boolean }): ReactNode {
  const text = visible(children);
  return (
    <bdi className={mono ? 'shown mono' : 'shown'} data-long={LONG_WORD.test(text) || undefined}>
      {text}
    </bdi>
  );
}

/** A string may be from outside, so each component here shows one through `Shown`. */
export const asShown = (content: ReactNode, mono?: boolean): ReactNode =>
  typeof content === 'string' ? <Shown mono={mono}>{content}</Shown> : content;

/** A dimmed paragraph. */
export function Hint({
  children,
  size = 'sm',
}: {
  children: ReactNode;
  size?: 'xs' | 'sm';
}): ReactNode {
  return (
    <Text size={size} c="dimmed">
      {asShown(children)}
    </Text>
  );
}

export function Quiet({ children }: { children: ReactNode }): ReactNode {
  return (
    <Text span inherit c="dimmed">
      {asShown(children)}
    </Text>
  );
}

export function Tag({ tone = 'plain', children }: { tone?: Tone; children: string }): ReactNode {
  return (
    <bdi className="tag" data-tone={tone}>
      {visible(children)}
    </bdi>
  );
}

export function Tags({ of }: { of: readonly string[] }): ReactNode {
  if (of.length === 0) return <Quiet>None</Quiet>;
  return (
    <Group gap={4}>
      {of.map((name, index) => (
        <Tag key={index}>{name}</Tag>
      ))}
    </Group>
  );
}

export function Note({ tone = 'info', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div className="note" data-tone={tone} role={tone === 'bad' ? 'alert' : 'status'}>
      {asShown(children)}
    </div>
  );
}

type ToProps = { href: string; mono?: boolean; children: ReactNode };

/** A link within the tenant's console, such as `/servers`. */
export function To({ href, mono, children }: ToProps): ReactNode {
  return (
    <Anchor component={Link} href={href} fw={500}>
      {asShown(children, mono)}
    </Anchor>
  );
}

/** Labelled values. One that is null, undefined or false is left out. */
export function Facts({ of }: { of: Readonly<Record<string, ReactNode>> }): ReactNode {
  const given = Object.entries(of).filter(([, value]) => (value ?? false) !== false);
  return (
    <dl className="facts">
      {given.map(([label, value]) => (
        <Fragment key={label}>
          <dt>{visible(label)}</dt>
          <dd>{asShown(value)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString()} ${noun}${number === 1 ? '' : 's'}`;
