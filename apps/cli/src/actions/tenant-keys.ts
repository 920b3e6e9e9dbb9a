import type { Item } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { show } from '../terminal/output.js';
import { confirm } from '../terminal/prompt.js';
import { showList, time } from '../terminal/table.js';

export async function list(options: Common): Promise<void> {
  showList(
    options,
    await (await signedIn(options)).all('GET /keys'),
    {
      ID: ({ keyId }) => keyId,
      PURPOSE: ({ purpose }) => purpose,
      STATE: ({ state }) => state,
      CREATED: ({ createdAt }) => time(createdAt),
      ROTATES: ({ rotatesAt }) => time(rotatesAt),
      RETIRES: ({ retiredAt, retiresAt }) => time(retiredAt ?? retiresAt),
    },
    'The tenant has no keys yet.',
  );
}

export async function rotate(
  purpose: Item<'GET /keys'>['purpose'],
  options: Confirmed & { retireNow?: boolean },
): Promise<void> {
  const client = await signedIn(options);
  const { retireNow } = options;
  // An ordinary rotation interrupts nothing.
  if (retireNow)
    await confirm(`Retire the ${purpose} key of ${client.connection.slug} at once?`, options);
  const key = await client.call('POST /keys/{purpose}/rotate', { purpose, body: { retireNow } });
  show(options, key, `The active ${purpose} key is now ${key.keyId}.`);
}
