import type { Item } from './routes.js';

type Server = Item<'GET /servers'>;

export const targetText = ({ url, command, args = [] }: Server): string =>
  url ?? [command, ...args].join(' ');

export const connectorCommand = (url: string): string =>
  `gatehouse connector ${url} --allow ORIGIN`;

/** How many definitions wait for an admin, the server's instructions and views among them. */
export const waitingAt = ({ tools, views, instructions }: Server): number =>
  [...tools, ...views].filter(({ status }) => status !== 'pinned').length +
  Number(instructions !== null && instructions !== 'pinned');

/** The HTML in one of a view's `contents`, which has it as text or in base64. */
export function pageOfView({ text, blob }: Readonly<Record<string, unknown>>): string {
  if (typeof text === 'string') return text;
  if (typeof blob !== 'string') return '';
  try {
    return new TextDecoder().decode(Uint8Array.from(atob(blob), (byte) => byte.charCodeAt(0)));
  } catch {
    return blob;
  }
}
