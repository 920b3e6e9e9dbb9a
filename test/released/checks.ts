import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { Webhook } from 'standardwebhooks';
import { sql } from '../../tools/harness/postgres.js';
import { eventually, ROOT } from '../../tools/harness/program.js';
import { connectAgent } from '../../tools/harness/sdk-client.js';
import { acceptChanges } from '../support/changes.js';
import { DAY } from '../support/clock.js';
import { eventsAt, misfitsIn } from '../support/event-schemas.js';
import { OauthClient } from '../support/oauth-client.js';
import { operate } from '../support/operator.js';
import { sha256 } from '../support/pack-files.js';
import { runVerify, savePack } from '../support/packs.js';
import { codeOf, StatelessAgent } from '../support/raw-agent.js';
import { sealedColumnsAt } from '../support/rotation.js';
import { unzip } from '../support/unzip.js';
import { PinnedData } from './open.js';

const VERSIONS = readdirSync(path.join(ROOT, 'test/released')).filter((name) => /^\d/.test(name));

/** These move by themselves once Gatehouse runs, or are worked out from what is stored. */
const MAY_DIFFER = [
  ...[
    'lastUsedAt',
    'checkedAt',
    'seenAt',
    'cursor',
    'lag',
    'deliveredAt',
    'nextCursor',
    'isolation',
  ],
  ...['digest', 'diff', 'cannotApprove', 'objections', 'recentCalls'],
];

const lasting = (answer) =>
  JSON.parse(
    JSON.stringify(answer, (name, value) => (MAY_DIFFER.includes(name) ? undefined : value)),
  );

const keyOf = (item) =>
  item.id ?? item.keyId ?? item.name ?? item.version ?? item.email ?? item.time;
const isLeaver = (item) => item.email === 'leaver@example.com' && item.subject;

/** The client's id and secret, however it sent them, and the form. */
function tokenRequests({ requests }) {
  return requests
    .filter(({ url }) => url === '/token')
    .map(({ headers, body }) => {
      const basic = atob(headers.authorization?.slice('Basic '.length) ?? '');
      const [client_id, client_secret] = basic.split(':').map(decodeURIComponent);
      return { client_id, client_secret, ...Object.fromEntries(new URLSearchParams(body)) };
    });
}

/** Opens what each release stored with today's code. The tests of a release are one story. */
export function describePinnedData(kind) {
  describe.each(VERSIONS)('what %s stored', (version) => {
    const data = new PinnedData(version, kind);
    let pinned, shop, servers;
    beforeAll(async () => {
      await data.unpack();
      ({ pinned, servers } = data);
      shop = data.tenant('shop');
    });
    afterAll(() => data.destroy());

    const call = async (credential, name, args = {}, server = 'shop') =>
      codeOf(await new StatelessAgent(`${shop.proxyUrl}/${server}`, credential).call(name, args));
    const clerk = (name, args?, server?) => call(pinned.agents.clerk.apiKey, name, args, server);
    const finished = (job) =>
      eventually(async () => {
        const found = await shop.api('GET', job);
        return found.status !== 'running' && found;
      });

    test('has a row in every table, and a value in every sealed column', async () => {
      const counts = await data.withDatabase(async (url) => {
        const tables = await sql(
          url,
          `SELECT tablename AS table FROM pg_tables WHERE schemaname = 'public'`,
        );
        const places = [...tables, ...(await sealedColumnsAt(url))];
        const count = ({ table, column = '*' }) =>
          `SELECT '${table}.${column}' AS place, count(${column})::int FROM ${table}`;
        return sql(url, places.map(count).join(' UNION ALL '));
      });
      expect(counts.length).toBeGreaterThanOrEqual(48);
      expect(counts.filter(({ count }) => count === 0)).toEqual([]);
    });

    test('has only events that fit their schemas, in the database and in the pack', async () => {
      const pack = new Map(unzip(readFileSync(data.file(`${kind}-evidence.zip`))));
      const linesOf = (name) =>
        String(pack.get(name))
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line));
      const records = new Map(linesOf('records.jsonl').map((record) => [record.seq, record]));
      const packed = linesOf('details.jsonl')
        .filter(({ detail }) => detail)
        .map(({ seq, detail }) => ({ ...records.get(seq), detail: JSON.parse(detail) }));
      for (const events of [await data.withDatabase(eventsAt), packed]) {
        expect(events.length).toBeGreaterThan(50);
        expect(misfitsIn(events)).toEqual([]);
      }
    });

    test('starts, and finishes the work that was waiting', async () => {
      await data.gatehouse.start();
      const { erasure, verification, report } = pinned.unfinished;
      expect(await finished(verification)).toMatchObject({ status: 'intact' });
      expect(await finished(report)).toMatchObject({ status: 'ready' });
      const { status, erased } = await finished(erasure);
      expect([status, erased > 0]).toEqual(['done', true]);
      expect(JSON.stringify(await shop.events({ tool: 'shop/query' }))).toContain('unchained');
    });

    test.each(['shop', 'archive'])('answers for the tenant %s as the release did', async (slug) => {
      const tenant = data.tenant(slug);
      const { answers, reports } = pinned.tenants[slug];
      for (const [route, then] of Object.entries(lasting(answers))) {
        const now = await tenant.api('GET', route);
        // What was still waiting has been done since.
        const kept = then.items?.filter((item) => item.status !== 'running' && !isLeaver(item));
        const found = kept?.map((item) => now.items.find((other) => keyOf(other) === keyOf(item)));
        expect({ [route]: found ?? now }).toMatchObject({ [route]: kept ?? then });
      }
      for (const [id, hash] of Object.entries(reports)) {
        const file = await tenant.request('GET', `/reports/${id}/download`);
        expect(sha256(Buffer.from(await file.arrayBuffer()))).toBe(hash);
      }
    });

    test.each(['shop', 'archive'])('has every event of the tenant %s', async (slug) => {
      const { events } = pinned.tenants[slug];
      const leaver = pinned.tenants.shop.answers['/people'].items.find(isLeaver);
      const expected = events.map((event) => {
        const { seq, id, time, type, hash } = event;
        const text = JSON.stringify(event);
        const isErased = text.includes(leaver.id) || text.includes(leaver.email);
        return isErased ? { seq, id, time, type, hash, erased: true } : event;
      });
      expect((await data.tenant(slug).events()).slice(0, events.length)).toMatchObject(expected);
    });

    test('keeps a tenant suspended, with its quotas', async () => {
      expect(await operate(data, 'GET', '/suspended')).toMatchObject({
        suspension: { reason: 'unpaid' },
        quotas: { rate: '5/s', servers: 3 },
      });
    });

    test('serves old keys on the old pins, with the stored credential', async () => {
      const { clerk, rotated, revoked } = pinned.agents;
      for (const { apiKey } of [clerk, rotated]) {
        const client = await connectAgent(`${shop.proxyUrl}/shop`, apiKey);
        const { tools } = await client.listTools();
        const result = await client.callTool({ name: 'find_order', arguments: { id: '1' } });
        await client.close();
        expect(tools).toEqual(expect.arrayContaining(pinned.tools.slice(0, 4)));
        expect(result.content).toEqual([{ type: 'text', text: 'done' }]);
      }
      expect(servers.shop.calls.at(-1).headers.authorization).toBe(pinned.serverToken);
      await expect(connectAgent(shop.proxyUrl, revoked.apiKey)).rejects.toMatchObject({
        code: 401,
      });
    });

    test('decides each call as the release did, and passes the stored tests of the policy', async () => {
      for (const [name, args, outcome] of pinned.calls)
        expect([name, args, await clerk(name, args)]).toEqual([name, args, outcome]);
      const limited = [await clerk('report'), await clerk('report'), await clerk('report')];
      expect(limited).toEqual(['ok', 'ok', 'rate_limited']);
      for (const version of [1, 2, 3])
        await shop.api('POST', '/policy/rollback?dryRun=true', { version });
    });

    test('still knows what a caller has done', async () => {
      const { apiKey } = pinned.agents.marked;
      expect([await call(apiKey, 'mail'), await call(apiKey, 'apply')]).toEqual([
        'flow_not_allowed',
        'ok',
      ]);
    });

    test('runs an approved call once, keeps a denial, and counts an earlier vote', async () => {
      const { approved, pending, denied, secondVoter } = pinned.approvals;
      expect(await clerk('refund', denied.arguments)).toBe('approval_denied');
      expect(await clerk('refund', pending.arguments)).toBe('approval_pending');
      await shop.request('POST', `/approvals/${pending.id}/approve`, {}, secondVoter);
      for (const { id, arguments: args } of [approved, pending]) {
        expect([await clerk('refund', args), await clerk('refund', args)]).toEqual([
          'ok',
          'approval_pending',
        ]);
        expect(await shop.api('GET', `/approvals/${id}`)).toMatchObject({ status: 'used' });
      }
    });

    test('finds no change in a set that is listed in another order, and accepts the one that waited', async () => {
      const { inputSchema } = servers.shop.tools.find(({ name }) => name === 'refund');
      inputSchema.required.reverse();
      inputSchema.properties.currency.enum.reverse();
      await shop.api('POST', '/servers/shop/refresh');
      expect(await acceptChanges(shop, 'shop')).toMatchObject([{ name: 'stock' }]);
      expect(await clerk('stock', { shelf: 1, aisle: 2 })).toBe('ok');
    });

    test("takes its issuers' tokens, but for a suspended person's", async () => {
      const { tokens, suspended } = pinned.issuers;
      const outcomes = await Promise.all(
        [...tokens, suspended].map((token) => call(token, 'plan')),
      );
      expect(outcomes).toEqual(['ok', 'ok', 'ok', 'caller_suspended']);
    });

    test('keeps a person signed in, and renews their login and their linked account', async () => {
      const { cookie, clientId, refreshToken, atCompany, atNotes } = pinned.login;
      const session = await fetch(`${shop.url}/session`, { headers: { cookie } });
      expect(await session.json()).toMatchObject({ member: { email: 'admin@example.com' } });
      expect(tokenRequests(servers.company)).toMatchObject([
        { client_secret: atCompany.secret, refresh_token: atCompany.refreshToken },
      ]);

      const tokens = await new OauthClient(shop, clientId).refresh({ refresh_token: refreshToken });
      expect(await call(tokens.access_token, 'read', {}, 'notes')).toBe('ok');
      expect(servers.notes.calls.at(-1).headers.authorization).toBe(
        'Bearer a-new-token-from-upstream',
      );
      expect(await clerk('read', {}, 'machine')).toBe('ok');
      // The worker's check of a server may ask for a token too, at any time.
      for (const fields of [
        { refresh_token: atNotes.refreshToken },
        { client_secret: pinned.machine.clientSecret },
      ])
        expect(tokenRequests(servers.upstream)).toContainEqual(expect.objectContaining(fields));
    });

    test('signs webhooks with both secrets, and pushes to the SIEM from where it was', async () => {
      const { webhook, siem, tenants } = pinned;
      const sentTo = (url) => servers.receiver.requests.filter((request) => request.url === url);
      const { headers, body } = await eventually(() => sentTo(webhook.path)[0]);
      const time = new Date(headers['webhook-timestamp'] * 1000);
      expect(headers['webhook-signature'].split(' ').sort()).toEqual(
        webhook.secrets
          .map((secret) => new Webhook(secret).sign(headers['webhook-id'], time, body))
          .sort(),
      );

      const push = await eventually(() => sentTo(siem.path)[0]);
      const [{ cursor }] = tenants.shop.answers['/siem-destinations'].items;
      expect(push.headers.authorization).toBe(siem.token);
      expect(JSON.parse(push.body.split('\n')[0]).metadata.sequence).toBe(cursor + 1);
    });

    test('verifies the old pack, the chains, and a new pack that continues the old one', async () => {
      const [key, earlier] = [pinned.fingerprints[0], data.file(`${kind}-evidence.zip`)];
      expect(await runVerify(data, earlier, '--key', key)).toMatchObject({ code: 0 });
      expect(await shop.verify()).toMatchObject({ status: 'intact' });
      expect(await data.tenant('archive').verify()).toMatchObject({ status: 'gap' });
      expect(
        await runVerify(data, await savePack(data, shop), '--key', key, '--after', earlier),
      ).toMatchObject({
        code: 0,
        output: expect.stringContaining('It continues the earlier pack.'),
      });
    });

    test('starts again a year later, and runs the schedules that have come due', async () => {
      await data.gatehouse.stop();
      data.clock.set(data.clock.offsetMs + 365 * DAY);
      // As if the wait for a steady clock were over.
      await data.withDatabase((url) =>
        sql(url, 'UPDATE clock_spans SET steady_from_ms = 0, read_at = $1', [
          new Date(data.clock.now()),
        ]),
      );
      await data.gatehouse.start();
      await eventually(
        async () => (await shop.api('GET', '/report-schedules')).items[0].lastReportId,
      );
      await eventually(async () =>
        (await shop.events({ type: 'key.rotated' })).some(({ trigger }) => trigger === 'schedule'),
      );
      expect(await call(pinned.agents.rotated.apiKey, 'plan')).toBe('ok');
      expect(servers.shop.calls.at(-1).headers.authorization).toBe(pinned.serverToken);
      expect(await shop.verify()).toMatchObject({ status: 'intact' });
    });
  });
}
