import type { Item } from './routes.js';

type Server = Item<'GET /servers'>;

export const targetText = ({ url, command, args = [] }: Server): string =>
  url ?? [command, ...args].join(' ');

/** How many definitions wait for an admin, the server's instructions among them. */
export const waitingAt = ({ tools, instructions }: Server): number =>
  tools.filter(({ status }) => status !== 'pinned').length +
  Number(instructions !== null && instructions !== 'pinned');
