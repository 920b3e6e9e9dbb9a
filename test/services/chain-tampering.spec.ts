import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import pg from 'pg';
import {
  Chainer,
  ChainWalk,
  checkpointAt,
  Checkpointer,
  drainIntake,
  recordEvent,
  startChain,
} from '#libs/audit';
import { addKey, Keyring } from '#libs/keyring';
import { openStorage } from '#libs/platform/storage';
import { chained, superuserUrl } from '../support/database.js';
import { useDeployment } from '../support/deployment.js';
import { openKeeper } from '../support/keeper.js';
import { savePack } from '../support/packs.js';

const deployment = useDeployment({}, 'postgres');
const TABLES = ['audit_log', 'audit_details', 'audit_checkpoints', 'audit_heads'];
let owner, keeper, tenant, last, heads, checkpoints;

const rows = async (text) => (await owner.query(text)).rows;
const verify = async () => (await ChainWalk.begin(keeper, tenant.id)).verify();
const rethrow = (error) => {
  throw error;
};
const keep = () => new Checkpointer(keeper, rethrow).keep([tenant.id]);

beforeAll(async () => {
  owner = new pg.Client(superuserUrl(deployment));
  // The server is stopped before this connection is.
  await owner.on('error', () => undefined).connect();
  await owner.query('CREATE TABLE earlier_heads (LIKE audit_heads)');
  const connected = await deployment.connect();
  ({ tenant } = connected);
  for (let round = 0; round < 3; round++) {
    await connected.agent.call('read', { round });
    await chained(deployment, tenant);
    await owner.query('INSERT INTO earlier_heads TABLE audit_heads');
    await savePack(deployment, tenant);
  }
  await deployment.gatehouse.stop();

  keeper = await openKeeper(deployment);
  await drainIntake(keeper.database, keeper.masterKey, tenant.id, keeper.stopping);
  const [head] = await rows('SELECT seq::int, hash FROM audit_heads');
  await checkpointAt(keeper, (await ChainWalk.begin(keeper, tenant.id)).keyring, head);
  last = head.seq;
  heads = (await rows('SELECT seq::int FROM earlier_heads')).map(({ seq }) => seq);
  checkpoints = await rows('SELECT seq::int, time::text FROM audit_checkpoints ORDER BY seq, time');
  await owner.query('SET synchronous_commit = off');
  for (const table of TABLES)
    await owner.query(
      `ALTER TABLE ${table} DISABLE TRIGGER USER; CREATE TABLE true_${table} AS TABLE ${table}`,
    );
});
afterAll(() => Promise.all([owner?.end(), keeper?.database.close()]));

async function damaged(statement, look = verify) {
  await owner.query(statement);
  try {
    return await look();
  } finally {
    await owner.query(
      TABLES.map((table) => `DELETE FROM ${table}; INSERT INTO ${table} TABLE true_${table}`).join(
        ';',
      ),
    );
  }
}

/** `damage` gives a statement and the record that it should be found at. */
const found = (numRuns, arbitraries, damage) =>
  fc.assert(
    fc.asyncProperty(fc.tuple(...arbitraries), async (values) => {
      const [statement, firstBadSeq] = damage(...values);
      expect([statement, await damaged(statement)]).toMatchObject([
        statement,
        { status: 'broken', firstBadSeq },
      ]);
    }),
    { seed: 7, numRuns, endOnFailure: true },
  );

const place = fc.noBias(fc.nat(9999));
const anySeq = place.map((n) => 1 + (n % last));
const anyHead = place.map((n) => heads[n % heads.length]);
const anyCheckpoint = place.map((n) => checkpoints[n % checkpoints.length]);
const anyTables = fc.constantFrom(['audit_log'], ['audit_details'], TABLES.slice(0, 2));
const each = (tables, statement) => tables.map(statement).join(';');
const only = ({ seq, time }) => `WHERE seq = ${seq} AND time = '${time}'`;
const earlierHead = (seq) =>
  `DELETE FROM audit_heads; INSERT INTO audit_heads SELECT * FROM earlier_heads WHERE seq = ${seq}`;

const flip = (column, n) => {
  const bit = `${n} % (8 * length(${column}))`;
  return `${column} = set_bit(${column}, ${bit}, 1 - get_bit(${column}, ${bit}))`;
};
const lengthen = (column) => `${column} = coalesce(${column}, '') || 'x'`;
const anyEdit = (bytes, texts, ...others) =>
  fc.tuple(place, place).map(([which, n]) => {
    const edits = [...bytes.map((column) => flip(column, n)), ...texts.map(lengthen), ...others];
    return edits[which % edits.length];
  });
const LATER = `time = time + interval '1 ms'`;

afterEach(async () => expect(await verify()).toMatchObject({ status: 'intact', records: last }));

describe('records and details', () => {
  const ofRecord = anyEdit(
    ['record', 'hash', 'mac'],
    ['type', 'actor_id', 'outcome'],
    LATER,
    'id = gen_random_uuid()',
    'tenant_id = gen_random_uuid()',
    `record = record || ' ', hash = sha256(record || ' ')`,
  );
  const ofDetail = anyEdit(['salt', 'detail'], ['call_id', 'session', 'tool']);
  test.each([
    ['audit_log', ofRecord],
    ['audit_details', ofDetail],
  ])('any column of %s, edited', (table, edits) =>
    found(35, [anySeq, edits], (seq, edit) => [
      `UPDATE ${table} SET ${edit} WHERE seq = ${seq}`,
      seq,
    ]),
  );

  test('removed or truncated', () =>
    found(25, [anyTables, fc.constantFrom('=', '>='), anySeq], (tables, which, seq) => [
      each(tables, (table) => `DELETE FROM ${table} WHERE seq ${which} ${seq}`),
      seq,
    ]));

  test('reordered', () =>
    found(20, [anyTables, anySeq, anySeq], (tables, a, b) => {
      fc.pre(a !== b);
      const swap = (table) => `UPDATE ${table} SET seq = -seq WHERE seq IN (${a}, ${b});
        UPDATE ${table} SET seq = ${a + b} + seq WHERE seq < 0`;
      return [each(tables, swap), Math.min(a, b)];
    }));

  test('inserted, with the later ones moved up', () =>
    found(20, [anySeq, anySeq], (seq, copied) => {
      const shift = (table) => `UPDATE ${table} SET seq = -seq WHERE seq > ${seq};
        UPDATE ${table} SET seq = 1 - seq WHERE seq < 0`;
      const statement = `${each(TABLES.slice(0, 2), shift)};
        INSERT INTO audit_log (tenant_id, seq, id, time, type, actor_id, outcome, record, hash, mac)
          SELECT tenant_id, ${seq + 1}, gen_random_uuid(), time, type, actor_id, outcome, record, hash, mac
          FROM true_audit_log WHERE seq = ${copied}`;
      return [statement, seq + 1];
    }));
});

describe('checkpoints', () => {
  const plant = (seq) => `INSERT INTO audit_checkpoints
    SELECT tenant_id, ${seq}, time - interval '1 day', hash, key, signature, true FROM audit_checkpoints LIMIT 1`;

  test('edited', () =>
    found(
      25,
      [anyCheckpoint, anyEdit(['hash'], ['key', 'signature'], LATER, `time = 'infinity'`)],
      (it, edit) => [`UPDATE audit_checkpoints SET ${edit} ${only(it)}`, it.seq],
    ));

  test('removed or truncated', () =>
    found(12, [anyCheckpoint, fc.boolean()], (it, all) => [
      `DELETE FROM audit_checkpoints ${all ? `WHERE seq >= ${it.seq}` : only(it)}`,
      it.seq,
    ]));

  test('moved or inserted', () =>
    found(20, [anyCheckpoint, anySeq, fc.boolean()], (it, seq, move) => {
      fc.pre(seq !== it.seq);
      return move
        ? [`UPDATE audit_checkpoints SET seq = ${seq} ${only(it)}`, Math.min(seq, it.seq)]
        : [plant(seq), seq];
    }));

  test.each(['0', '-9223372036854775807', '1000000', '9223372036854775807'])(
    'planted at %s',
    async (seq) =>
      expect(await damaged(plant(seq))).toMatchObject({ status: 'broken', firstBadSeq: last + 1 }),
  );

  test('one that is planted to hold the next ones back raises the alarm', async () => {
    expect(await keep()).toEqual([]);
    expect(await damaged(plant(1_000_000), keep)).toEqual([tenant.id]);
  });

  test('forged rows never reach the storage', async () => {
    const folder = `${deployment.gatehouse.dataDir}/checkpoints`;
    const outside = () =>
      readdirSync(folder, { recursive: true })
        .filter((name) => name.endsWith('.json'))
        .map((name) => readFileSync(`${folder}/${name}`, 'utf8'));
    const before = outside();
    await damaged(
      `${plant(2)}; UPDATE audit_checkpoints SET signature = 'gone', published = false`,
      keep,
    );
    expect(outside()).toEqual(before);
  });
});

describe('the head', () => {
  test('edited or put back', () =>
    found(
      15,
      [anyEdit(['hash', 'mac'], [], 'seq = seq - 1', 'key_id = gen_random_uuid()'), anyHead, place],
      (edit, seq, n) => [n % 3 ? `UPDATE audit_heads SET ${edit}` : earlierHead(seq), last + 1],
    ));

  const rollBack = (seq) =>
    `${each(TABLES.slice(0, 3), (table) => `DELETE FROM ${table} WHERE seq > ${seq}`)}; ${earlierHead(seq)}`;

  test('put back, with the tail and its checkpoint rows removed: only the storage shows it', async () => {
    const blind = { ...keeper, storage: openStorage({ storageDir: '/nonexistent' }) };
    for (const seq of heads)
      await damaged(rollBack(seq), async () => {
        expect(await verify()).toMatchObject({
          status: 'broken',
          firstBadSeq: seq + 1,
          reason: expect.stringContaining('rolled back'),
        });
        const walk = await ChainWalk.begin(blind, tenant.id);
        expect(await walk.verify()).toMatchObject({ status: 'intact', records: seq });
      });
  });
});

// Last, since the tests above take the tables to hold one tenant.
describe('a batch of tenants', () => {
  const EVENT = { type: 'tool.call', actor: null, outcome: 'allow', detail: {} };
  const record = (id, count) =>
    keeper.database.forTenant(id, async (tx) => {
      const keyring = await Keyring.load(tx, keeper.masterKey);
      for (let n = 0; n < count; n++) await recordEvent(tx, keyring, EVENT);
    });
  async function newTenant(events) {
    const id = randomUUID();
    await owner.query(`INSERT INTO tenants VALUES ('${id}', '${id}', '', 1, now())`);
    await keeper.database.forTenant(id, async (tx) =>
      startChain(tx, await Keyring.create(tx, keeper.masterKey)),
    );
    await record(id, events);
    return id;
  }
  async function sums(ids, sum, from) {
    const found = await rows(`SELECT tenant_id, ${sum}::int AS n FROM ${from} GROUP BY 1`);
    return ids.map((id) => found.find((row) => row.tenant_id === id)?.n ?? 0);
  }
  const signed = (ids) => sums(ids, 'max(seq)', 'audit_checkpoints WHERE published');
  const verdictOf = async (id) => (await ChainWalk.begin(keeper, id)).verify();

  test('is chained and signed past damaged keys, a planted row, a locked row and a backlog', async () => {
    const ids = [];
    for (const events of [1, 1, 1, 1, 3, 340]) ids.push(await newTenant(events));
    const [first, keyless, planted, locked, third, busy] = ids;
    await owner.query(`UPDATE tenant_keys SET wrapped = 'damaged' WHERE tenant_id = '${keyless}';
      INSERT INTO audit_log SELECT '${planted}', seq, gen_random_uuid(), now(), '', NULL, '', '', '', ''
        FROM unnest(ARRAY[1, 2 ^ 60]) seq`);
    const failures = [];
    const complain = (error) => failures.push(error.message);
    const chainer = new Chainer(keeper, complain);
    const waiting = () => sums(ids, 'count(*)', 'audit_intake');

    expect(await chainer.chainNext([busy, first, third])).toEqual([busy]);
    expect(await waiting()).toEqual([0, 1, 1, 1, 0, 6]);

    // What the worker remembers of these keys is now out of date.
    await owner.query(
      `UPDATE tenant_keys SET state = 'retired' WHERE tenant_id = '${third}' AND purpose = 'audit'`,
    );
    await keeper.database.forTenant(third, (tx) => addKey(tx, keeper.masterKey, 'audit'));
    await record(third, 1);
    await owner.query(`BEGIN; SELECT FROM audit_heads WHERE tenant_id = '${locked}' FOR UPDATE`);
    await chainer.chainNext(ids).finally(() => owner.query('COMMIT'));
    expect(await waiting()).toEqual([0, 1, 1, 1, 0, 0]);
    expect(failures).toEqual(
      [/damaged/, /duplicate key/, /lock timeout/].map((text) => expect.stringMatching(text)),
    );
    await chainer.chainNext(ids);

    expect(await new Checkpointer(keeper, complain).keep(ids)).toEqual([]);
    expect(await signed(ids)).toEqual([1, 0, 0, 1, 4, 340]);
    expect(await sums(ids, 'sum(allowed)', 'audit_counts WHERE span = 3600')).toEqual([
      1, 0, 0, 1, 4, 340,
    ]);
    for (const id of [first, locked, third, busy])
      expect(await verdictOf(id)).toMatchObject({ status: 'intact' });
  });

  test("says so when the worker's storage lacks a published checkpoint", async () => {
    const id = await newTenant(1);
    await new Chainer(keeper, rethrow).chainNext([id]);
    const lossesWith = async (storage) => {
      const losses = [];
      await new Checkpointer({ ...keeper, storage }, rethrow, (loss) => losses.push(loss)).keep([
        id,
      ]);
      return losses;
    };
    expect([await lossesWith(keeper.storage), await lossesWith(keeper.storage)]).toEqual([[], []]);
    expect(await lossesWith({ async *list() {} })).toEqual([`record 1 of tenant ${id}`]);
  });

  test('shows a rollback at once to the worker that saw more, and to another when its turn comes', async () => {
    const ids = [await newTenant(1), await newTenant(1), await newTenant(1)];
    const victim = ids.at(-1);
    await new Chainer(keeper, rethrow).chainNext(ids);
    const [witness, other] = [new Checkpointer(keeper, rethrow), new Checkpointer(keeper, rethrow)];
    const signHead = async () => {
      await record(victim, 1);
      const { keyring } = await ChainWalk.begin(keeper, victim);
      const [head] = await rows(
        `SELECT seq::int, hash FROM audit_heads WHERE tenant_id = '${victim}'`,
      );
      await checkpointAt(keeper, keyring, head);
    };
    expect([await witness.keep(ids), await other.keep(ids)]).toEqual([[], []]);
    await signHead();
    expect(await witness.keep([victim])).toEqual([]);

    await owner.query(`DELETE FROM audit_checkpoints WHERE tenant_id = '${victim}' AND seq = 2`);
    expect(await witness.keep(ids)).toEqual([victim]);
    // The last checkpoint is now past the lost one.
    await signHead();
    const found = [];
    for (let batch = 0; batch < ids.length; batch++) found.push(...(await other.keep(ids)));
    expect(found).toContain(victim);
  });
});
