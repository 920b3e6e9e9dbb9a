import type { Answer } from '#libs/api-client';

export type Overview = Answer<'GET /overview'>;

/** In the order in which the chart stacks them. The colours differ in lightness too. */
export const OUTCOMES = [
  { key: 'allowed', label: 'Allowed', decision: 'allow', colour: '#7f91ec' },
  { key: 'held', label: 'Held', decision: 'hold', colour: '#f0b93f' },
  { key: 'refused', label: 'Refused', decision: 'deny', colour: '#d1382c' },
] as const;
