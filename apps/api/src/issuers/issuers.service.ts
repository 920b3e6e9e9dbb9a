import { Inject, Injectable } from '@nestjs/common';
import { Not } from 'typeorm';
import type { Config } from '#libs/platform/config';
import { Issuer } from '#libs/database';
import { sealSecret, TOKEN_LIMITS } from '#libs/auth/identity';
import { loggableText, type Logger } from '#libs/platform/log';
import { openState } from '#libs/platform/state';
import { CONFIG, LOG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { listRows, type ById, type Page } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { requireFewerThan } from '../store/quota.js';
import { keyOf, newRow, rowById } from '../store/rows.js';
import { TenantStore, type Work } from '../store/tenant-store.js';
import {
  algorithmsFor,
  checkPurpose,
  requireOwnerForApiAccess,
  requireProvidersOwnKeys,
} from './issuer-rules.js';
import { issuerView, AddIssuer, EditIssuer, IssuerView, SavedIssuer } from './issuers.schemas.js';
import { KeySources, namesKeys, type KeySource } from './key-sources.js';

@Injectable()
export class IssuersService {
  constructor(
    private readonly store: TenantStore,
    private readonly sources: KeySources,
    @Inject(CONFIG) private readonly config: Config,
    @Inject(LOG) private readonly log: Logger,
  ) {}

  async add(actor: Actor, body: AddIssuer): Promise<SavedIssuer> {
    const { issuer, audience, apiAccess } = body;
    const { rolesClaim = 'roles', roleMap = null, replay = 'bearer' } = body;
    requireOwnerForApiAccess(apiAccess, actor);
    checkPurpose({ audience, replay }, apiAccess, this.config.apiUrl);
    const algorithms = algorithmsFor(body.algorithms, body.secret !== undefined, apiAccess);
    const settings = { audience, rolesClaim, roleMap, replay, algorithms };
    const source = await this.sources.check(issuer, body, algorithms);
    if (replay === 'single-use') await this.startRecordOfUsedTokens();

    return this.store.change(actor, async (tx) => {
      await requireFewerThan(tx, TOKEN_LIMITS.issuersPerTenant, Issuer, 'issuers');
      const base = newRow(tx);
      const keys = keyColumns(tx, base.id, source, apiAccess ? actor.id : null);
      const row: Issuer = { ...base, issuer, ...settings, ...keys, revision: 1 };
      await requireUnlisted(tx, row);
      await tx.manager.insert(Issuer, row);
      await requireProvidersOwnKeys(tx);
      await tx.record('issuer.created', { issuer: issuerView(row) });
      return { ...issuerView(row), warnings: source.warnings };
    });
  }

  list(actor: Actor, query: ById): Promise<Page<IssuerView>> {
    return this.store.read(actor, (tx) => listRows(tx, Issuer, query, issuerView));
  }

  async get(actor: Actor, id: string): Promise<IssuerView> {
    return issuerView(await this.store.read(actor, (tx) => rowById(tx, Issuer, id, 'issuer')));
  }

  /** `apiAccess` is not among the changes: an admin may have chosen the keys of any other issuer. */
  async edit(actor: Actor, id: string, body: EditIssuer): Promise<SavedIssuer> {
    const before = await this.store.read(actor, (tx) => rowById(tx, Issuer, id, 'issuer'));
    const apiAccess = before.markedBy !== null;
    requireOwnerForApiAccess(apiAccess, actor);
    const { audience = before.audience, replay = before.replay } = body;
    const { rolesClaim = before.rolesClaim, roleMap = before.roleMap } = body;
    checkPurpose({ audience, replay }, apiAccess, this.config.apiUrl);

    const hadSecret = before.sealedSecret !== null;
    const hasSecret = namesKeys(body) ? body.secret !== undefined : hadSecret;
    const kept = hasSecret === hadSecret ? before.algorithms : undefined;
    const algorithms = algorithmsFor(body.algorithms ?? kept, hasSecret, apiAccess);
    const settings = { audience, rolesClaim, roleMap, replay, algorithms };
    const source = namesKeys(body)
      ? await this.sources.check(before.issuer, body, algorithms)
      : undefined;

    return this.store.change(actor, async (tx) => {
      if ((await rowById(tx, Issuer, id, 'issuer')).revision !== before.revision)
        throw new Problem('conflict', 'The issuer changed meanwhile. Try again.');
      const keys = source && keyColumns(tx, before.id, source, apiAccess ? actor.id : null);
      const changes = { ...settings, ...keys, revision: before.revision + 1 };
      const row = { ...before, ...changes };
      await requireUnlisted(tx, row);
      await tx.manager.update(Issuer, keyOf(before), changes);
      await requireProvidersOwnKeys(tx);
      await tx.record('issuer.updated', {
        issuer: issuerView(row),
        before: issuerView(before),
        keysReplaced: source !== undefined,
      });
      return { ...issuerView(row), warnings: source?.warnings ?? [] };
    });
  }

  remove(actor: Actor, id: string): Promise<void> {
    return this.store.change(actor, async (tx) => {
      const row = await rowById(tx, Issuer, id, 'issuer');
      requireOwnerForApiAccess(row.markedBy !== null, actor);
      await tx.manager.delete(Issuer, keyOf(row));
      await tx.record('issuer.removed', { issuer: issuerView(row) });
    });
  }

  /** Connecting starts it in an empty Redis. Started later, it would be younger than the issuer. */
  private async startRecordOfUsedTokens(): Promise<void> {
    try {
      (await openState(this.config.redisUrl, this.log)).close();
    } catch (error) {
      this.log.warn({ cause: loggableText(error) }, 'the record of used tokens was not reached');
    }
  }
}

function keyColumns(
  { keyring }: Work,
  id: string,
  { columns, secret }: KeySource,
  markedBy: string | null,
): KeySource['columns'] & Pick<Issuer, 'sealedSecret' | 'markedBy'> {
  const sealedSecret = secret === undefined ? null : sealSecret(keyring, id, secret);
  return { ...columns, sealedSecret, markedBy };
}

async function requireUnlisted(
  { manager, tenantId }: Work,
  { id, issuer, audience }: Issuer,
): Promise<void> {
  if (await manager.existsBy(Issuer, { tenantId, issuer, audience, id: Not(id) }))
    throw new Problem('already_exists', `${issuer} is already listed for this audience.`);
}
