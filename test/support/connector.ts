import { text } from './mock-server.js';
import { recordedResults } from './task-server.js';

/** Runs `gatehouse connector` for these servers' origins. The deployment stops it at the end. */
export function runConnector(gatehouse, proxyUrl, token, urls, variables = {}) {
  const origins = urls.flatMap((url) => ['--allow', new URL(url).origin]);
  return gatehouse.run(['connector', proxyUrl, ...origins], {
    GATEHOUSE_CONNECTOR_TOKEN: token,
    ...variables,
  });
}

export const startConnector = (...settings) => runConnector(...settings).ready(/is connected/);

/** Its tool `write` waits until the test calls `held[n](result)`, and `read` answers at once. */
export function holdingServer() {
  const held = [];
  const handlers = {
    'tools/call': ({ params }) =>
      params.name === 'write'
        ? new Promise((resolve) => held.push(resolve))
        : text(params.arguments?.echo ?? 'read'),
  };
  return { held, options: { handlers } };
}

/** The outcomes in the audit log in order, once there are so many. */
export const outcomesOf = async (tenant, count) =>
  (await recordedResults(tenant, count))
    .sort((a, b) => a.seq - b.seq)
    .map(({ outcome }) => outcome);
