import { randomBytes } from 'node:crypto';
import { routeThrough } from './route.js';
import { openTunnels } from './tunnels.js';

// As the API or the worker alone, without Redis.
const send = routeThrough(openTunnels({ masterKey: { current: randomBytes(32) } }, console), {
  tenantId: 'acme',
  name: 'office',
});

test.each([
  ['REDIS_URL is not set', {}],
  ['headers are over the limit of 64', { 'mcp-param-text': 'x'.repeat(70_000) }],
])('a request is not run, and says why: %s', async (cause, headers) => {
  await expect(
    send({ origin: 'http://localhost:1', path: '/', method: 'POST', headers }),
  ).rejects.toMatchObject({ kind: 'not_run', message: expect.stringContaining(cause) });
});
