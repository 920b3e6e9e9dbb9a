import { createHash } from 'node:crypto';
import { IsNull } from 'typeorm';
import type { MasterKey } from '#libs/platform/config';
import {
  Agent,
  ApiKey,
  AppView,
  Connector,
  ConnectorToken,
  Issuer,
  LoginProvider,
  PolicyVersion,
  Revocation,
  Server,
  SuspendedPerson,
  Tenant,
  Tool,
  ToolChange,
  Toolset,
  type Database,
} from '#libs/database';
import { agentAsCaller, isUsable, TrustedIssuer } from '#libs/auth/identity';
import { recentGroupChanges, tokenCutoffs } from '#libs/auth/logins';
import { sortedJson } from '#libs/base/json';
import { Keyring } from '#libs/keyring';
import { ToolPatterns } from '#libs/policy';
import {
  authOf,
  differenceFrom,
  distinctiveSecretsOf,
  openTarget,
  pinnedTools,
  pinnedViews,
  secretsOf,
  storedProfile,
} from '#libs/upstreams/servers';
import { parseDuration, parseRate } from '#libs/base/units';
import { mapInSlices } from '../threads/slices.js';
import { compilePolicy } from './compile-policy.js';
import type { RegisteredServer, Snapshot } from './snapshot.js';

export async function loadSnapshot(
  database: Database,
  masterKey: MasterKey,
  tenantId: string,
  previous?: Snapshot,
): Promise<Snapshot> {
  const rows = await database.forTenant(
    tenantId,
    async (tx) => ({
      tenant: await tx.manager.findOneByOrFail(Tenant, { id: tenantId }),
      keyring: await Keyring.load(tx, masterKey),
      agents: await tx.manager.findBy(Agent, { tenantId }),
      keys: await tx.manager.findBy(ApiKey, { tenantId, memberId: IsNull() }),
      issuers: await tx.manager.find(Issuer, {
        where: { tenantId, markedBy: IsNull() },
        order: { id: 'ASC' },
      }),
      suspendedPeople: await tx.manager.findBy(SuspendedPerson, { tenantId }),
      cutoffs: await tokenCutoffs(tx),
      loginProvider: await tx.manager.findOneBy(LoginProvider, { tenantId }),
      groupChanges: await recentGroupChanges(tx),
      revocations: await tx.manager.findBy(Revocation, { tenantId }),
      servers: await tx.manager.find(Server, { where: { tenantId }, order: { id: 'ASC' } }),
      tools: await tx.manager.find(Tool, { where: { tenantId }, order: { position: 'ASC' } }),
      changes: await tx.manager.findBy(ToolChange, { tenantId }),
      toolsets: await tx.manager.findBy(Toolset, { tenantId }),
      connectors: await tx.manager.findBy(Connector, { tenantId }),
      connectorTokens: await tx.manager.findBy(ConnectorToken, { tenantId }),
      views: await tx.manager.findBy(AppView, { tenantId }),
      policy: await tx.manager.findOneOrFail(PolicyVersion, {
        select: { version: true, document: true },
        where: { tenantId },
        order: { version: 'DESC' },
      }),
    }),
    'REPEATABLE READ',
  );

  const { keyring } = rows;
  const callers = new Map(rows.agents.map((agent) => [agent.id, agentAsCaller(agent)]));
  const credentials = rows.keys.filter(isUsable).flatMap((key) => {
    const { id: keyId, hash, agentId, revokedAt, expiresAt } = key;
    const caller = callers.get(agentId ?? '');
    return caller
      ? [[hash.toString('base64'), { keyId, caller, revokedAt, expiresAt }] as const]
      : [];
  });
  await compareInSlices(rows);
  const servers = rows.servers.map((row) => registered(row, rows, keyring));
  const samePolicy = previous?.id === tenantId && previous.policyVersion === rows.policy.version;
  return {
    id: tenantId,
    slug: rows.tenant.slug,
    version: rows.tenant.version,
    keyring,
    suspended: rows.tenant.suspendedAt !== null,
    rate: parseRate(rows.tenant.quotas.rate ?? ''),
    credentials: new Map(credentials),
    expiries: [...rows.keys, ...rows.connectorTokens].flatMap(
      ({ expiresAt }) => expiresAt?.getTime() ?? [],
    ),
    revoked: new Map(
      rows.keys
        .filter(({ revokedAt, expiresAt }) => revokedAt ?? expiresAt)
        .map((key) => [
          key.hash.toString('base64'),
          { keyId: key.id, callerId: key.agentId, expired: !key.revokedAt },
        ]),
    ),
    issuers: rows.issuers.map((row) => new TrustedIssuer(row, keyring)),
    suspendedPeople: new Set(rows.suspendedPeople.map(({ id }) => id)),
    cutoffs: rows.cutoffs,
    loginProvider: rows.loginProvider,
    groupChanges: rows.groupChanges,
    revokedTokens: new Set(rows.revocations.map(({ id }) => id)),
    servers: new Map(servers.map((server) => [server.name, server])),
    toolsByCombinedName: new Map(
      servers.flatMap(({ tools }) =>
        [...tools.values()].map((tool) => [tool.combinedName, tool] as const),
      ),
    ),
    toolsets: new Map(
      await mapInSlices(
        rows.toolsets,
        ({ id, name, mode, tools }) =>
          [name, { id, mode, patterns: new ToolPatterns(tools) }] as const,
      ),
    ),
    connectorTokens: new Map(
      rows.connectors.flatMap(({ id, name }) =>
        rows.connectorTokens
          .filter(({ connectorId }) => connectorId === id)
          .map(
            ({ id: tokenId, hash, expiresAt }) =>
              [hash.toString('base64'), { tokenId, connector: { id, name }, expiresAt }] as const,
          ),
      ),
    ),
    secrets: secretsOf(...servers.map(({ target }) => target)),
    distinctiveSecrets: distinctiveSecretsOf(...servers.map(({ target }) => target)),
    policy: samePolicy ? previous.policy : await compilePolicy(rows.policy.document),
    policyText: rows.policy.document,
    policyVersion: rows.policy.version,
  };
}

interface Definitions {
  readonly tools: readonly Tool[];
  readonly changes: readonly ToolChange[];
  readonly views: readonly AppView[];
}

/** The first comparison of a large definition is slow. It is cached, so `pinnedTools` then holds nobody up. */
async function compareInSlices({ tools, changes }: Definitions): Promise<void> {
  if (changes.length === 0) return;
  const keyOf = ({ serverId, name }: Tool | ToolChange): string => serverId + name;
  const pins = new Map(tools.map((pin) => [keyOf(pin), pin]));
  await mapInSlices(changes, (change) => differenceFrom(pins.get(keyOf(change)), change));
}

function registered(row: Server, rows: Definitions, keyring: Keyring): RegisteredServer {
  const { id, name: server, enabled, settings } = row;
  const target = openTarget(keyring, row);
  const profile = storedProfile(row);
  const ofServer = ({ serverId }: Tool | ToolChange): boolean => serverId === id;
  const [tools, changes] = [rows.tools.filter(ofServer), rows.changes.filter(ofServer)];
  const pins = pinnedTools(row, { tools, changes });
  // A new connection loses what the server holds for a session, so no change of text calls for one.
  const connecting = [
    { ...settings, onTextChange: undefined },
    {
      ...profile,
      instructions: undefined,
      waiting: undefined,
      textChanges: undefined,
      offers: undefined,
    },
  ];
  return {
    id,
    name: server,
    enabled,
    // Not of the sealed bytes, which a new data key changes.
    revision: createHash('sha256')
      .update(sortedJson(JSON.stringify([id, target, connecting])))
      .digest('base64'),
    target,
    timeoutMs: parseDuration(settings.timeout) ?? 0,
    settings,
    hasPersonalAccounts: authOf(target)?.settings.type === 'personal',
    profile,
    tools: pins,
    views: pinnedViews(row, pins, rows.views),
    changes: new Map(changes.map(({ name, digest }) => [name, digest])),
    unlisted: new Set(tools.filter(({ listed }) => !listed).map(({ name }) => name)),
    offers: profile.offers && new Map(profile.offers.map((offer) => [offer.name, offer])),
    isListedByPins:
      profile.offers !== undefined &&
      tools.some(({ listed }) => listed) &&
      !tools.some(({ dynamic, listed }) => dynamic && !listed),
  };
}
