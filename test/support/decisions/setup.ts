import { withApprovals } from '../approvals.js';
import { text } from '../mock-server.js';
import { codeOf, StatelessAgent } from '../raw-agent.js';

export const ASK = { approve: [{ name: 'ask-first', tools: ['mock/write'], hold: '0s' }] };

/** Everything is allowed, but for what the parts add. */
export function policyOf(...parts) {
  const merge = (a, b) => {
    if (Array.isArray(a)) return [...a, ...b];
    if (typeof a !== 'object') return b;
    const merged = Object.entries(b).map(([key, value]) => [key, merge(a[key], value)]);
    return { ...a, ...Object.fromEntries(merged) };
  };
  return parts.filter(Boolean).reduce(merge, { allow: [{ name: 'all', tools: ['*'] }] });
}

/** A caller whose requests go to the proxies in turn. It has no session, so each is one request. */
export function callerAt(ports, url, credential) {
  let turn = 0;
  const caller = {
    ...credential,
    send(params) {
      const at = Object.assign(new URL(url), { port: ports[turn++ % ports.length] });
      return new StatelessAgent(at.href, caller.apiKey).request('tools/call', params);
    },
    call: (name, args = {}) => caller.send({ name, arguments: args }),
    code: async (name, args = {}) => codeOf(await caller.call(name, args)),
    /** The codes of one call at each proxy, one after the other. */
    async atEach(params) {
      const codes = [];
      while (codes.length < ports.length) codes.push(codeOf(await caller.send(params)));
      return codes;
    },
  };
  return caller;
}

const QUESTION = {
  resultType: 'input_required',
  inputRequests: { sure: { method: 'elicitation/create', params: { message: 'Sure?' } } },
  requestState: 'x',
};

/**
 * A tenant, a server and a caller. Every proxy has loaded the tenant, so that after a change each one
 * meets its next call with a stale snapshot. The server asks a question if the argument `ask` is set.
 */
export async function connectAt(deployment, ports, ...parts) {
  const answer = ({ params }) =>
    params.arguments.ask && !params.inputResponses ? QUESTION : text('done');
  const setup = await withApprovals(
    deployment,
    {},
    {
      policy: { approve: [], ...policyOf(...parts) },
      stateless: true,
      handlers: { 'tools/call': answer },
    },
  );
  const { tenant, server, agent, credential } = setup;
  const caller = callerAt(ports, agent.url, await tenant.addAgent('user'));
  const bystander = callerAt(ports, agent.url, credential);
  const loadTenant = () => bystander.atEach({ name: 'missing' });
  await loadTenant();
  return {
    ...setup,
    caller,
    bystander,
    loadTenant,
    save: (...others) => tenant.api('PUT', '/policy', policyOf(...others)),
    runs: () => server.calls.length,
    marks: async () => (await tenant.api('GET', `/callers/${caller.id}/flow`)).marks,
    statusOf: async ({ id }) => (await tenant.api('GET', `/approvals/${id}`)).status,
    revokeKey: () => tenant.api('DELETE', `/api-keys/${caller.keyId}`),
    async issueKey() {
      const { keyId, apiKey } = await tenant.api('POST', '/api-keys', { agentId: caller.id });
      Object.assign(caller, { keyId, apiKey });
    },
  };
}

export const verdictOf = ({ decision, code = null, rule = null }) => ({ decision, code, rule });
