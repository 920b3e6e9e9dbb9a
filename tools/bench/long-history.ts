import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { drainIntake, GroupCommit, type AuditEvent } from '#libs/audit';
import { readConfig, type MasterKey } from '#libs/platform/config';
import { Database } from '#libs/database';
import { Keyring } from '#libs/keyring';
import { createLogger } from '#libs/platform/log';
import type { Gatehouse } from '../harness/gatehouse.js';

const CALLS_AT_A_TIME = 2500;
/** A thousand calls a second, for 20 s at most. */
const TRAFFIC = { calls: 20, everyMs: 20, ticks: 1000 };

export const CALLERS = Array.from({ length: 50 }, () => randomUUID());
export const SESSIONS = Array.from({ length: 5000 }, () => randomUUID());
/** Only the first call has these. */
export const RARE = { caller: randomUUID(), session: randomUUID(), tool: 'bench/rare' };

/** A call and its result, shaped as the proxy records them. One in 97 is refused, and one in 1,009 an alert. */
function eventsOfCall(index: number): AuditEvent[] {
  const rare = index === 0 ? RARE : undefined;
  const actor = rare?.caller ?? CALLERS[index % CALLERS.length] ?? '';
  const about = {
    callId: randomUUID(),
    session: rare?.session ?? SESSIONS[index % SESSIONS.length],
    tool: rare?.tool ?? `bench/tool-${index % 199}`,
  };
  const refused = index % 97 === 0;
  const detail = {
    ...about,
    ...{
      code: refused ? 'tool_not_allowed' : null,
      rule: refused ? null : 'read',
      policyVersion: 1,
    },
    ...{ threatScore: 0, threatParts: [], findings: [], alert: index % 1009 === 0 },
    caller: { id: actor, name: `agent-${index % CALLERS.length}`, roles: ['user'], keyId: actor },
    ...{
      address: '127.0.0.1',
      client: { name: 'bench', version: '1' },
      model: null,
      server: 'bench',
    },
    toolDigest: 'ab'.repeat(32),
    annotations: { readOnly: true, destructive: false, idempotent: false, openWorld: true },
    ...{ arguments: { text: `call ${index}` }, argumentsExact: true },
  };
  const call: AuditEvent = {
    type: 'tool.call',
    actor,
    outcome: refused ? 'deny' : 'allow',
    detail,
  };
  const result = { ...about, durationMs: 1.5, responseSha256: 'cd'.repeat(32) };
  return refused
    ? [call]
    : [call, { type: 'tool.result', actor, outcome: 'success', detail: result }];
}

interface Recorder {
  readonly database: Database;
  readonly masterKey: MasterKey;
  readonly record: (event: AuditEvent) => Promise<unknown>;
}

async function recording<Result>(
  { env }: Gatehouse,
  tenantId: string,
  work: (recorder: Recorder) => Promise<Result>,
): Promise<Result> {
  const { databaseUrl, masterKey } = readConfig(env);
  const database = await Database.connect(databaseUrl);
  try {
    const keyring = await database.forTenant(tenantId, (tx) => Keyring.load(tx, masterKey));
    const commit = new GroupCommit(database, createLogger('bench', 'error'));
    return await work({
      database,
      masterKey,
      record: (event) => commit.commit(keyring, event, {}),
    });
  } finally {
    await database.close();
  }
}

/** Puts at least this many events through the intake and into the tenant's chain. Returns how many calls that took. */
export function recordHistory(
  gatehouse: Gatehouse,
  tenantId: string,
  events: number,
): Promise<number> {
  return recording(gatehouse, tenantId, async ({ database, masterKey, record }) => {
    let chaining = Promise.resolve();
    let calls = 0;
    for (let recorded = 0; recorded < events;) {
      const batch = Array.from({ length: CALLS_AT_A_TIME }, () => eventsOfCall(calls++)).flat();
      await Promise.all([chaining, ...batch.map(record)]);
      chaining = drainIntake(database, masterKey, tenantId, new AbortController().signal);
      recorded += batch.length;
    }
    await chaining;
    await database.acrossTenants('ANALYZE audit_log, audit_details, audit_counts');
    return calls;
  });
}

/** Runs `work` a second into steady traffic, which a worker must chain. */
export function underTraffic<Result>(
  gatehouse: Gatehouse,
  tenantId: string,
  work: () => Promise<Result>,
): Promise<Result> {
  return recording(gatehouse, tenantId, async ({ record }) => {
    const done = new AbortController();
    const send = async (): Promise<void> => {
      for (let tick = 0, calls = 1; tick < TRAFFIC.ticks && !done.signal.aborted; tick++) {
        const batch = Array.from({ length: TRAFFIC.calls }, () => eventsOfCall(calls++)).flat();
        await Promise.all([sleep(TRAFFIC.everyMs), ...batch.map(record)]);
      }
    };
    const [result] = await Promise.all([
      sleep(1000)
        .then(work)
        .finally(() => done.abort()),
      send(),
    ]);
    return result;
  });
}
