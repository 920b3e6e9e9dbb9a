import { Inject, Injectable } from '@nestjs/common';
import { recorderOf, type Recorder } from '#libs/audit';
import type { Config } from '#libs/platform/config';
import {
  ApiKey,
  Database,
  Login,
  Member,
  raiseVersion,
  Tenant,
  type TenantTransaction,
} from '#libs/database';
import { isUsable } from '#libs/auth/identity';
import type { Signature } from '#libs/contracts/events';
import { Keyring } from '#libs/keyring';
import { CONFIG } from '#libs/nest';
import type { Actor } from '../access/actor.js';
import { apiIssuers } from '../access/api-issuers.js';
import { refuseIfSuspended } from '../access/suspension.js';
import { Problem } from '../http/problem.js';

export interface Work extends TenantTransaction {
  readonly keyring: Keyring;
  /** The event is committed with the transaction, or not at all. */
  readonly record: Recorder;
}

/** What an event says of who acted. */
export function signatureOf({ id, email, role, keyId, token, loginId, address }: Actor): Signature {
  return {
    id,
    email,
    role,
    keyId,
    loginId,
    issuer: token?.issuer,
    subject: token?.subject,
    address,
  };
}

export function workAs(
  tx: TenantTransaction,
  keyring: Keyring,
  actorId: string | null,
  by: Signature,
): Work {
  return { ...tx, keyring, record: recorderOf(tx, keyring, actorId, by) };
}

export const workOf = (tx: TenantTransaction, keyring: Keyring, actor: Actor): Work =>
  workAs(tx, keyring, actor.id, signatureOf(actor));

async function credentialWorks(
  tx: TenantTransaction,
  { keyId, token, loginId }: Actor,
): Promise<boolean> {
  const { manager, tenantId } = tx;
  if (keyId) return (await manager.findBy(ApiKey, { tenantId, id: keyId })).some(isUsable);
  if (loginId) return manager.existsBy(Login, { tenantId, id: loginId });
  if (!token || Date.now() >= token.until) return false;
  const issuers = await apiIssuers(tx);
  return issuers.some(({ id, revision }) => id === token.issuerId && revision === token.revision);
}

/** The guard ran before the body came, which a client can put off until it has lost its rights. */
export async function confirmActor(tx: TenantTransaction, actor: Actor): Promise<void> {
  const { tenantId, id, role } = actor;
  const hasRole = await tx.manager.existsBy(Member, { tenantId, id, role });
  if (!hasRole || !(await credentialWorks(tx, actor))) {
    throw new Problem(
      'unauthenticated',
      'The credential or its role changed while this request was under way.',
    );
  }
  refuseIfSuspended(await tx.manager.findOneByOrFail(Tenant, { id: tenantId }));
}

/** Every service reaches the database through this, and so only the actor's own tenant. */
@Injectable()
export class TenantStore {
  constructor(
    private readonly database: Database,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  read<T>(actor: Actor, work: (tx: TenantTransaction) => Promise<T>): Promise<T> {
    return this.database.forTenant(actor.tenantId, work);
  }

  /** For work that needs the tenant's keys or records an event, but that no proxy has to see. */
  withKeys<T>(actor: Actor, work: (tx: Work) => Promise<T>): Promise<T> {
    return this.read(actor, async (tx) =>
      work(workOf(tx, await Keyring.load(tx, this.config.masterKey), actor)),
    );
  }

  /** Raises the tenant's version, which binds every proxy and puts its changes in one order. */
  change<T>(actor: Actor, work: (tx: Work) => Promise<T>): Promise<T> {
    return this.read(actor, async (tx) => {
      await raiseVersion(tx);
      await confirmActor(tx, actor);
      // Only now, since the change before this one may have rotated a key.
      return work(workOf(tx, await Keyring.load(tx, this.config.masterKey), actor));
    });
  }
}
