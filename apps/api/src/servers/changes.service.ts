import { Injectable } from '@nestjs/common';
import { Any, MoreThan } from 'typeorm';
import { Server, Tool, ToolChange } from '#libs/database';
import { storedProfile } from '#libs/upstreams/servers';
import type { Actor } from '../access/actor.js';
import { cursorAt, nameIn, toPage, type Page } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { keyOf } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import { instructionsState, toolState, type ChangeState } from './change-states.js';
import { definitionDiff } from './definition-diff.js';
import { pinTools } from './pins.js';
import { serverByName } from './server-by-name.js';
import type { Accept, Accepted, ByName, ChangeView } from './servers.schemas.js';

/** Stands where a tool's name would. */
const INSTRUCTIONS = '(instructions)';

const shown = ({
  status,
  textOnly,
  refused,
  suggestion,
}: ChangeState): Omit<ChangeState, 'kept'> => ({ status, textOnly, refused, suggestion });

function instructionsChange(server: Server): ChangeView[] {
  const { waiting, instructions } = storedProfile(server);
  const state = instructionsState(server);
  if (!waiting || !state) return [];
  const { text, ...change } = waiting;
  const lines = (whole: string): string => JSON.stringify(whole.split('\n'));
  const diff = definitionDiff(
    instructions === undefined ? undefined : lines(instructions),
    lines(text),
  );
  return [
    {
      tool: `${server.name}/${INSTRUCTIONS}`,
      name: INSTRUCTIONS,
      ...shown(state),
      ...change,
      diff,
    },
  ];
}

@Injectable()
export class ChangesService {
  constructor(private readonly store: TenantStore) {}

  async list(actor: Actor, serverName: string, query: ByName): Promise<Page<ChangeView>> {
    const { server, changes, pins } = await this.store.read(actor, async (tx) => {
      const server = await serverByName(tx, serverName);
      const where = { tenantId: tx.tenantId, serverId: server.id };
      const changes = await tx.manager.find(ToolChange, {
        where: { ...where, name: MoreThan(nameIn(query.cursor)) },
        order: { name: 'ASC' },
        take: query.limit + 1,
      });
      return {
        server,
        changes,
        pins: await tx.manager.findBy(Tool, {
          ...where,
          name: Any(changes.map(({ name }) => name)),
        }),
      };
    });
    const pinned = new Map(pins.map((pin) => [pin.name, pin]));
    const page = toPage(
      changes,
      query,
      ({ name }) => cursorAt(name),
      (change): ChangeView => {
        const { name, digest, definition, findings, noticedAt } = change;
        const pin = pinned.get(name);
        return {
          tool: `${serverName}/${name}`,
          name,
          ...shown(toolState(server, change, pin)),
          findings,
          digest,
          diff: definitionDiff(pin?.definition, definition),
          noticedAt: noticedAt.toISOString(),
        };
      },
    );
    return query.cursor ? page : { ...page, items: [...instructionsChange(server), ...page.items] };
  }

  /** By digest, so that what is pinned is exactly what the admin saw. */
  accept(actor: Actor, serverName: string, { digests }: Accept): Promise<Accepted> {
    return this.store.change(actor, async (tx) => {
      const server = await serverByName(tx, serverName);
      const where = { tenantId: tx.tenantId, serverId: server.id, digest: Any(digests) };
      const changes = await tx.manager.find(ToolChange, { where, order: { name: 'ASC' } });
      const { waiting, ...profile } = storedProfile(server);
      const instructions =
        waiting && digests.includes(waiting.digest) ? [{ name: INSTRUCTIONS, ...waiting }] : [];
      const accepted = [...instructions, ...changes];
      if (accepted.length < new Set(digests).size) {
        throw new Problem(
          'conflict',
          'A digest is not that of a waiting change: the tool may have changed again. Read the changes anew.',
        );
      }
      for (const { text } of instructions)
        await tx.manager.update(Server, keyOf(server), {
          profile: JSON.stringify({ ...profile, instructions: text }),
        });
      await tx.manager.delete(ToolChange, where);
      await pinTools(tx, server, changes);
      await tx.record('tool.accepted', {
        server: server.name,
        tools: accepted.map(({ name, digest, findings }) => ({ name, digest, findings })),
      });
      return { accepted: accepted.map(({ name }) => `${server.name}/${name}`) };
    });
  }
}
