import { RawObject } from '#libs/base/json';
import { outputSchemaAs } from '#libs/mcp';
import { fitsPin } from '#libs/upstreams/servers';
import { serversWith, usableTools } from '../tenants/catalog.js';
import { definitionFor } from '../exchange/eras.js';
import type { Asked } from '../request.js';
import { Rejection } from '../rejection.js';
import type { PinnedTool } from '../tenants/snapshot.js';
import { gather, GATHER_TIMEOUT_MS } from '../upstream/gather.js';

/**
 * The pinned definitions of what the servers still offer; for a server that does not answer, those
 * that it last offered. It is one page, since many clients never ask for a second.
 */
export async function listTools(request: Asked): Promise<RawObject | Rejection> {
  const { message, session, services, endpoint, client } = request;
  if (message.params.cursor)
    return new Rejection(request, 'invalid_params', 'the cursor is not valid');

  const combined = endpoint.server === undefined;
  const answers = await gather(
    serversWith(request, 'tool'),
    (server) => session.upstreams.to(request.tenant, server).tools.check(client),
    combined ? GATHER_TIMEOUT_MS : 2 * GATHER_TIMEOUT_MS,
  );
  const offered = new Map([...answers].map(([{ name }, tools]) => [name, tools]));
  // The checks may have found changes, which are in a newer snapshot.
  const tenant = services.tenants.cached(endpoint.slug) ?? request.tenant;
  const isOffered = (pin: PinnedTool): boolean => {
    const [host, tools] = [tenant.servers.get(pin.server), offered.get(pin.server)];
    if (!host) return false;
    if (!tools) {
      const watch = session.upstreams.existing(pin.server)?.tools;
      return !host.unlisted.has(pin.name) || watch?.lastOffered(pin.name) === true;
    }
    const tool = tools.get(pin.name);
    return tool !== undefined && fitsPin(pin, tool, host.settings);
  };
  const definitions = usableTools({ ...request, tenant })
    .filter(isOffered)
    .map(({ server, name, definition, combinedName }) => {
      const pinned = RawObject.of(definition);
      const text = offered.get(server)?.get(name)?.text;
      const outputSchema = outputSchemaAs(pinned, text ? RawObject.of(text) : pinned);
      return definitionFor(
        client,
        pinned.with({
          outputSchema,
          ...(combined && { name: JSON.stringify(combinedName) }),
        }),
      );
    });
  return RawObject.EMPTY.with({ tools: `[${definitions.join()}]` });
}
