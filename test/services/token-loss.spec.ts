import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { personId } from '#libs/auth/identity';
import { createLogger } from '#libs/platform/log';
import { openState } from '#libs/platform/state';
import { eventually, freePort } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { AUDIENCE, mint, SECRET } from '../support/mock-provider.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';
import { atPort, programOf, readiness } from './helpers.js';

const tokenOf = (iss) => mint(SECRET, { iss });

async function singleUse(deployment) {
  const { tenant, server } = await deployment.connect();
  const list = (issuer) =>
    tenant.api('POST', '/issuers', {
      issuer,
      audience: AUDIENCE,
      secret: SECRET,
      replay: 'single-use',
    });
  await list('old');
  const call = async (token, url = `${tenant.proxyUrl}/mock`) =>
    codeOf(await new RawAgent(url, token).call('read'));
  return { tenant, server, list, call };
}

async function expectSafeAfterLoss(deployment, lose) {
  const { list, call } = await singleUse(deployment);
  const [used, unused, ofNewIssuer] = ['old', 'old', 'new'].map(tokenOf);
  expect([await call(used), await call(used)]).toEqual(['ok', 'token_replayed']);

  await lose();
  await list('new');
  expect([await call(ofNewIssuer), await call(tokenOf('new'))]).toEqual(['ok', 'ok']);
  expect([await call(used), await call(unused)]).toEqual(Array(2).fill('token_predates_record'));
  await sleep(1000); // iat counts whole seconds.
  expect(await call(tokenOf('old'))).toBe('ok');
}

describe('with state in memory', () => {
  const deployment = useDeployment({}, 'postgres');

  it('refuses the tokens from before a restart', () =>
    expectSafeAfterLoss(deployment, async () => {
      await programOf(deployment.gatehouse, 'start').stop();
      await deployment.gatehouse.start();
    }));
});

describe('with state in Redis', () => {
  const deployment = useDeployment({}, 'redis');

  async function onRedis(command) {
    const redis = new Redis(deployment.redis.url);
    await command(redis).finally(() => redis.disconnect());
  }

  it('refuses the tokens from before Redis was emptied', () =>
    expectSafeAfterLoss(deployment, () => onRedis((redis) => redis.flushall())));

  it('does not trust a record that another run of Redis began', () =>
    expectSafeAfterLoss(deployment, async () => {
      let start;
      await onRedis(async (redis) => (start = await redis.get('gatehouse:state:tickets-since')));
      await deployment.redis.stop();
      await deployment.redis.start();
      await onRedis((redis) => redis.set('gatehouse:state:tickets-since', start));
      await eventually(async () => (await readiness(deployment.gatehouse.proxyUrl)) === 200);
    }));

  it('lets one request through when two proxies race for a token', async () => {
    const port = String(await freePort());
    await deployment.gatehouse.start('proxy', { GATEHOUSE_PROXY_PORT: port });
    const { tenant, server, call } = await singleUse(deployment);
    const first = `${tenant.proxyUrl}/mock`;
    const urls = [first, atPort(first, port)];
    const token = tokenOf('old');
    const codes = await Promise.all(Array.from({ length: 20 }, (_, n) => call(token, urls[n % 2])));
    expect(codes.sort()).toEqual(['ok', ...Array(19).fill('token_replayed')]);
    expect(server.calls).toHaveLength(1);
  });

  it('refuses at its capacity, and evicts no id before it expires', async () => {
    const state = await openState(deployment.redis.url, createLogger('test', 'silent'));
    const book = randomUUID();
    const redeem = (id, ttlMs = 60_000) =>
      state.redeem({ book, id, ttlMs, unusedBefore: Date.now(), capacity: 2 });
    try {
      const uses = [redeem('long'), redeem('brief', 500), redeem('third'), redeem('brief')];
      expect(await Promise.all(uses)).toEqual(['first', 'first', 'full', 'repeat']);
      await sleep(550);
      expect([await redeem('third'), await redeem('long')]).toEqual(['first', 'repeat']);
    } finally {
      state.close();
    }
  });

  it('suspends a person whose call no worker has chained yet', async () => {
    const { tenant, call } = await singleUse(deployment);
    await programOf(deployment.gatehouse, 'worker').stop();
    expect(await call(tokenOf('old'))).toBe('ok');
    await tenant.api('POST', `/callers/${personId(tenant.id, 'old', 'alice')}/suspend`, {});
    expect(await call(tokenOf('old'))).toBe('caller_suspended');
  });
});
