import { once } from 'node:events';
import { createServer } from 'node:http';
import ipaddr from 'ipaddr.js';
import { Egress } from '#libs/platform/egress';
import { newSecret } from './secrets.js';
import { send } from './send.js';

const LOOPBACK = [ipaddr.parseCIDR('127.0.0.1/32')];

async function sendTo(answer, { allowed = LOOPBACK, host = '127.0.0.1', timeoutMs = 10_000 } = {}) {
  const server = createServer((_request, response) => answer(response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const egress = new Egress({ egressAllow: allowed });
  const url = `http://${host}:${server.address().port}/token`;
  const sent = await send(egress, { url, secrets: [newSecret()], id: 'a', body: '{}' }, timeoutMs);
  await egress.close();
  server.close().closeAllConnections();
  return sent;
}

it('gives up on a receiver that does not answer', async () => {
  const { attempt } = await sendTo(() => {}, { timeoutMs: 100 });
  expect(attempt).toMatchObject({ httpStatus: null, error: expect.stringContaining('0.1 s') });
});

it('takes the status of an answer whose body never ends', async () => {
  const { attempt } = await sendTo((response) => response.write('x'), { timeoutMs: 2000 });
  expect(attempt).toMatchObject({ httpStatus: 200, error: null });
});

it.each(['127.0.0.1', 'localhost'])('does not reach %s unless it is allowed', async (host) => {
  const { attempt } = await sendTo((response) => response.end(), { allowed: [], host });
  expect(attempt.error).toMatch(/GATEHOUSE_EGRESS_ALLOW/);
  expect(attempt.error).not.toContain('token');
});

it.each([
  ['7', 7000],
  ['9'.repeat(400), 600_000],
  ['Fri, 01 Jan 2100 00:00:00 GMT', 600_000],
  ['Thu, 01 Jan 2015 00:00:00 GMT', 0],
  ['soon', 0],
])('reads Retry-After, case %#', async (header, restMs) => {
  const busy = (response) => response.writeHead(503, { 'retry-after': header }).end();
  expect(await sendTo(busy)).toMatchObject({ restMs });
});
