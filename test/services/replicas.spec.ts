import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { LIMITS } from '#libs/platform/config';
import { eventually, freePort } from '../../tools/harness/program.js';
import { startBalancer } from '../support/balancer.js';
import { superuserUrl } from '../support/database.js';
import { useDeployment } from '../support/deployment.js';
import { text } from '../support/mock-server.js';
import { operate } from '../support/operator.js';
import { codeOf, RawAgent } from '../support/raw-agent.js';
import { atPort, GENEROUS_POLICY, numbersAllowed, numbersSeenBy, readiness } from './helpers.js';

const deployment = useDeployment({ GATEHOUSE_OPERATOR_TOKEN: 'of-the-replicas' }, 'redis');

describe('two proxies', () => {
  // The second has room for 18 requests: 9 of a tenant, and 5 of a caller.
  let port, second;
  const startSecond = async (variables = {}) =>
    (second = await deployment.gatehouse.start('proxy', {
      GATEHOUSE_PROXY_PORT: port,
      GATEHOUSE_MAX_CONNECTIONS: '40',
      ...variables,
    }));

  beforeAll(async () => {
    port = String(await freePort());
    await startSecond({ GATEHOUSE_DRAIN_DELAY: '2s' });
  });
  afterAll(() => second?.stop());

  const at = (otherPort, { url, headers }) =>
    Object.assign(new RawAgent(atPort(url, otherPort)), { headers });

  /** One agent in one session, which has made a call through each proxy. */
  async function connectToBoth(policy = GENEROUS_POLICY, options = {}) {
    const connection = await deployment.connect({ policy, ...options });
    const { url } = connection.agent;
    const agent = await new RawAgent(url, connection.credential.apiKey).initialize({
      capabilities: { elicitation: {}, roots: { listChanged: true } },
    });
    const twin = at(port, agent);
    const callBoth = async (tool = 'write') => [
      codeOf(await agent.call(tool)),
      codeOf(await twin.call(tool)),
    ];
    expect(await callBoth()).toEqual(['ok', 'ok']);
    return { ...connection, agent, twin, callBoth };
  }

  const outcomesOf = async (tenant) =>
    (await tenant.events({ type: 'tool.result' })).map(({ outcome }) => outcome);

  /** From now on the server's calls wait, each in the list, for the test to answer them. */
  function stall(server) {
    const running = [];
    server.handlers['tools/call'] = (_message, { send }) =>
      new Promise((finish) => running.push({ send, finish }));
    return running;
  }

  it('refuse a revoked key on the very next call', async () => {
    const { tenant, server, credential, callBoth } = await connectToBoth();
    await tenant.api('DELETE', `/api-keys/${credential.keyId}`);
    expect(await callBoth()).toEqual(['unauthenticated', 'unauthenticated']);
    expect(server.calls).toHaveLength(2);
  });

  it('apply each new policy to the very next call', async () => {
    const { tenant, server, callBoth } = await connectToBoth();
    for (let round = 0; round < 3; round++) {
      await tenant.api('PUT', '/policy', { allow: [{ name: 'reading', tools: ['mock/read'] }] });
      expect(await callBoth()).toEqual(['tool_not_allowed', 'tool_not_allowed']);
      await tenant.api('PUT', '/policy', GENEROUS_POLICY);
      expect(await callBoth()).toEqual(['ok', 'ok']);
    }
    expect(server.calls).toHaveLength(8);
  });

  it('refuse a suspended caller on the very next call', async () => {
    const { tenant, server, credential, callBoth } = await connectToBoth();
    await tenant.api('POST', `/callers/${credential.id}/suspend`, { reason: 'a drill' });
    expect(await callBoth()).toEqual(['caller_suspended', 'caller_suspended']);
    expect(server.calls).toHaveLength(2);
  });

  it("follow the operator's suspension and quota on the very next call", async () => {
    const { tenant, server, callBoth } = await connectToBoth();
    await operate(deployment, 'POST', `/${tenant.slug}/suspend`, { reason: 'a drill' });
    expect(await callBoth()).toEqual(['tenant_suspended', 'tenant_suspended']);
    expect(server.calls).toHaveLength(2);
    await operate(deployment, 'POST', `/${tenant.slug}/resume`);
    expect(await callBoth()).toEqual(['ok', 'ok']);
    await operate(deployment, 'PATCH', `/${tenant.slug}/quotas`, { rate: '1/min' });
    expect(await callBoth()).toEqual(['ok', 'rate_limited']);
  });

  it('share a limit', async () => {
    const { callBoth } = await connectToBoth({ ...GENEROUS_POLICY, limits: { perTool: '3/min' } });
    expect(await callBoth()).toEqual(['ok', 'rate_limited']);
    expect(await callBoth()).toEqual(['rate_limited', 'rate_limited']);
    expect(await callBoth('read')).toEqual(['ok', 'ok']);
  });

  it('share a session, its end and one chain', async () => {
    const { tenant, server, agent, twin, callBoth } = await connectToBoth();
    const stream = await agent.listen();
    await twin.send(undefined, { method: 'DELETE' });
    await eventually(() => stream.ended && server.sessions.size === 0);
    expect(await callBoth()).toEqual(['session_not_found', 'session_not_found']);
    expect(await tenant.verify()).toMatchObject({ status: 'intact' });
    expect(await tenant.events({ type: 'tool.call', session: agent.session })).toHaveLength(2);
  });

  it("pass on the answer to a server's question, from its own session alone, and a cancellation", async () => {
    const { server, credential, agent, twin } = await connectToBoth();
    const running = stall(server);
    const opening = agent.open({ id: 'slow', method: 'tools/call', params: { name: 'write' } });
    await eventually(() => running[0]);
    running[0].send({ id: 'q', method: 'elicitation/create', params: { message: 'Sure?' } });
    const reply = await opening;
    const { id } = await eventually(() => reply.messages[0]);

    const other = await new RawAgent(twin.url, credential.apiKey).initialize();
    const answer = { id, result: { action: 'accept' } };
    expect(codeOf(await other.send(answer))).toBe('invalid_message');
    expect(codeOf(await twin.send({ id, result: text('x'.repeat(2 ** 20)) }))).toBe(
      'body_too_large',
    );
    expect((await twin.send(answer)).status).toBe(202);
    expect(codeOf(await twin.send(answer))).toBe('invalid_message');
    const answers = () => server.requests.filter(({ message }) => message?.id === 'q');
    await eventually(() => answers().length > 0);
    expect(answers()).toMatchObject([{ message: { result: answer.result } }]);

    await twin.notify('notifications/cancelled', { requestId: 'slow' });
    await eventually(() => reply.ended && server.received('notifications/cancelled').length === 1);
  });

  it('share a log level, roots, subscriptions and one stream', async () => {
    const uri = 'note:///a';
    const done = () => ({});
    const policy = { ...GENEROUS_POLICY, allow: [{ tools: ['*'], resources: ['*'] }] };
    const { server, credential, agent, twin } = await connectToBoth(policy, {
      settings: { roots: true },
      capabilities: { tools: {}, logging: {}, resources: { subscribe: true } },
      handlers: {
        'logging/setLevel': done,
        'resources/subscribe': done,
        'resources/unsubscribe': done,
      },
    });
    const count = (method) => server.received(method).length;
    await agent.request('logging/setLevel', { level: 'error' });
    await agent.notify('notifications/roots/list_changed');
    await eventually(
      () => count('logging/setLevel') === 2 && count('notifications/roots/list_changed') === 2,
    );

    // The stream finds one subscription made before it, and is told of one made after.
    const replaced = await agent.listen();
    await agent.request('resources/subscribe', { uri });
    const stream = await twin.listen();
    await agent.request('resources/subscribe', { uri: 'note:///b' });
    await eventually(() => replaced.ended && count('resources/subscribe') === 4);
    server.broadcast({ method: 'notifications/resources/updated', params: { uri } });
    const [ofFirstProxy] = server.listeners;
    const log = { method: 'notifications/message', params: { level: 'error', data: 'far' } };
    ofFirstProxy.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...log })}\n\n`);
    await eventually(() => stream.messages.length >= 2);
    expect(stream.messages.map(({ params }) => params.uri ?? params.data).sort()).toEqual([
      'far',
      uri,
    ]);
    await twin.request('resources/unsubscribe', { uri });
    await eventually(() => count('resources/unsubscribe') === 2);

    const late = await new RawAgent(agent.url, credential.apiKey).initialize();
    await late.request('logging/setLevel', { level: 'debug' });
    await at(port, late).call('write');
    expect(server.received('logging/setLevel').at(-1).message.params.level).toBe('debug');
    await agent.send(undefined, { method: 'DELETE' });
  });

  it('keep one of two streams that open at once', async () => {
    const { agent, twin } = await connectToBoth();
    for (let round = 0; round < 5; round++) {
      const streams = await Promise.all([agent.listen(), twin.listen()]);
      await eventually(() => streams.some(({ ended }) => ended));
      await Promise.all([agent.request('ping'), twin.request('ping')]);
      expect(streams.filter(({ ended }) => !ended)).toHaveLength(1);
    }
    await agent.send(undefined, { method: 'DELETE' });
  });

  it('refuse a caller past its seats and serve the rest, however many connections lie idle', async () => {
    const [busy, quiet] = await Promise.all([connectToBoth(), connectToBoth()]);
    const running = stall(busy.server);
    const replies = Array.from({ length: 5 }, () => busy.twin.call('write'));
    await eventually(() => running.length === 5);
    const refused = await busy.twin.call('write');
    expect([refused.status, codeOf(refused), refused.headers.get('retry-after')]).toEqual([
      429,
      'overloaded',
      '1',
    ]);

    const silent = Array.from({ length: 60 }, () =>
      connect(Number(port), '127.0.0.1')
        .on('error', () => undefined)
        .resume(),
    );
    try {
      await eventually(() => silent.filter(({ closed }) => closed).length >= 25);
      expect(codeOf(await quiet.twin.call('write'))).toBe('ok');
      expect((await busy.twin.notify('notifications/cancelled', { requestId: 2 })).status).toBe(
        202,
      );
    } finally {
      for (const socket of silent) socket.destroy();
    }
    await replies[0];
    for (const { finish } of running) finish(text('done'));
    expect((await Promise.all(replies.slice(1))).map(codeOf)).toEqual(Array(4).fill('ok'));
    expect(codeOf(await busy.twin.request('ping'))).toBe('ok');
    await eventually(
      async () => (await busy.tenant.events({ type: 'request.throttled' })).length > 0,
    );
  });

  it('turn requests away while too many wait for the database, and recover', async () => {
    const { twin } = await connectToBoth();
    const health = () => fetch(`http://127.0.0.1:${port}/healthz`);
    const request = `GET ${new URL(twin.url).pathname} HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\n\r\n`;
    const blocker = new pg.Client(superuserUrl(deployment));
    await blocker.connect();
    const sockets = [];
    try {
      await blocker.query('BEGIN; LOCK TABLE tenants');
      for (let count = 0; count < 5; count++) {
        sockets.push(connect(Number(port), '127.0.0.1').resume());
        sockets[count].write(request.repeat(16));
      }
      await eventually(async () => (await (await health()).text()).includes('overloaded'));
      const refused = await twin.call('write');
      expect([refused.status, codeOf(refused)]).toEqual([503, 'overloaded']);
    } finally {
      await blocker.end();
    }
    await eventually(async () => (await health()).ok);
    for (const socket of sockets) socket.destroy();
    expect(codeOf(await twin.call('write'))).toBe('ok');
  });

  it("end a caller's oldest session at its limit, unless it is in use at the other proxy", async () => {
    const { tenant, credential, agent, twin } = await connectToBoth();
    await operate(deployment, 'PATCH', `/${tenant.slug}/quotas`, { rate: '100000/s' });
    const stream = await twin.listen();
    const begin = () => new RawAgent(agent.url, credential.apiKey).initialize();
    const unused = await begin();
    for (let count = 0; count <= LIMITS.sessionsPerCaller; count += 20)
      await Promise.all(Array.from({ length: 20 }, begin));

    await eventually(
      async () => codeOf(await at(port, unused).request('ping')) === 'session_not_found',
    );
    expect([codeOf(await agent.call('write')), stream.ended]).toEqual(['ok', false]);
    await agent.send(undefined, { method: 'DELETE' });
  });

  it('fail no call in a rolling restart, and record each once', async () => {
    const { gatehouse } = deployment;
    const { tenant, server, agent } = await deployment.connect({
      policy: GENEROUS_POLICY,
      handlers: { 'tools/call': () => sleep(200, text('done')) },
    });
    const third = String(await freePort());
    const other = await gatehouse.start('proxy', {
      GATEHOUSE_PROXY_PORT: third,
      GATEHOUSE_DRAIN_DELAY: '2s',
    });
    const balancer = await startBalancer([port, third]);
    const client = at(balancer.port, agent);
    const codes = [];
    let [sent, restarted] = [0, false];
    const load = Array.from({ length: 4 }, async () => {
      while (!restarted && sent < 2000)
        codes.push(await client.call('write', { n: sent++ }).then(codeOf, String));
    });
    try {
      await eventually(() => balancer.served(port) > 0 && balancer.served(third) > 0);
      expect(await second.stop()).toBe(0);
      await startSecond({ GATEHOUSE_DRAIN_TIMEOUT: '1s' });
      const before = balancer.served(port);
      await eventually(() => balancer.served(port) > before);
      expect(await other.stop()).toBe(0);
    } finally {
      restarted = true;
      await Promise.all(load);
      balancer.stop();
      await other.stop();
    }

    const all = Array.from({ length: sent }, (_, n) => n);
    const sorted = (numbers) => numbers.sort((a, b) => a - b);
    expect(codes).toEqual(all.map(() => 'ok'));
    expect(sorted(numbersSeenBy(server))).toEqual(all);
    expect(await tenant.verify()).toMatchObject({ status: 'intact' });
    expect(sorted(await numbersAllowed(tenant))).toEqual(all);
    expect(await outcomesOf(tenant)).toEqual(all.map(() => 'success'));
  });

  it('serve a request that is arriving as they stop, and record a call that outlasts the drain', async () => {
    const { tenant, server, twin } = await connectToBoth();
    const socket = connect(Number(port), '127.0.0.1');
    socket.write('GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n');
    await once(socket, 'data');
    socket.pause().write('GET /readyz HTTP/1.1\r\n');
    const running = stall(server);
    const reply = twin.call('write');
    await eventually(() => running[0]);

    const code = second.stop();
    await eventually(
      async () => (await readiness(`http://127.0.0.1:${port}`).catch(() => 0)) !== 200,
    );
    socket.write('Host: localhost\r\n\r\n');
    expect((await socket.toArray()).join('')).toMatch(
      /^HTTP\/1.1 503 .*connection: close.*draining/is,
    );
    expect([codeOf(await reply), await code]).toEqual(['server_unavailable', 0]);
    await tenant.verify();
    expect((await outcomesOf(tenant)).sort()).toEqual(['success', 'success', 'unknown']);
  });
});
