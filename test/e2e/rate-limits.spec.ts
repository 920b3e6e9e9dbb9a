import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { codeOf } from '../support/raw-agent.js';

const deployment = useDeployment();

const POLICY = `allow: [{ name: all, tools: ["*"] }] # Ours
limits:
  perTool: 2/30min
  tools:
    mock/wr*: 1/d
`;

async function callsOf(agent, tool, count) {
  const replies = [];
  while (replies.length < count) replies.push(await agent.call(tool));
  return replies;
}

const limitsOf = (tenant, count) =>
  eventually(async () => {
    const { limits } = await tenant.api('GET', '/overview');
    return limits.reduce((sum, { refused }) => sum + refused, 0) === count && limits;
  });

test('the refusal, its record and the overview name the setting, which can be raised', async () => {
  const { tenant, agent } = await deployment.connect({ policy: POLICY });
  const met = [
    { tool: 'mock/read', rule: 'limits.perTool', rate: '2/30min' },
    { tool: 'mock/write', rule: 'limits.tools.mock/wr*', rate: '1/d' },
  ];
  const replies = [await callsOf(agent, 'read', 4), await callsOf(agent, 'write', 2)];
  for (const [index, { tool, rule, rate }] of met.entries()) {
    const { content, _meta } = replies[index].at(-1).result;
    expect(content[0].text).toContain(`${rate} calls of this tool (${rule})`);
    expect(_meta['gatehouse/decision']).toMatchObject({ code: 'rate_limited', rule, rate });
    expect((await tenant.events({ tool, decision: 'deny' }))[0]).toMatchObject({ rule, rate });
  }
  expect(await limitsOf(tenant, 3)).toEqual([
    { ...met[0], refused: 2, canRaise: true },
    { ...met[1], refused: 1, canRaise: true },
  ]);

  const draft = await tenant.api('POST', '/policy/raise-limit', {
    tool: 'mock/write',
    rate: '2/d',
  });
  expect(draft).toEqual({
    policy: `${POLICY}  overrides:\n    "mock/write": [2/d]\n`,
    version: 2,
    warnings: [],
  });
  expect(codeOf(await agent.call('write'))).toBe('rate_limited');
  await tenant.api('PUT', '/policy', draft.policy);
  expect((await callsOf(agent, 'write', 2)).map(codeOf)).toEqual(['ok', 'rate_limited']);
  expect((await limitsOf(tenant, 5)).filter(({ canRaise }) => !canRaise)).toMatchObject([met[1]]);
});

test('folded refusals keep their setting and its rate apart', async () => {
  const policyOf = (perCaller) => ({ allow: [{}], limits: { perCaller } });
  const { tenant, agent } = await deployment.connect({ policy: policyOf('2/30min') });
  const [{ error }] = await callsOf(agent, 'read', 3);
  expect(error.data).toEqual({ code: 'rate_limited', rule: 'limits.perCaller', rate: '2/30min' });
  await tenant.api('PUT', '/policy', policyOf('1/30min'));
  await callsOf(agent, 'read', 2);

  expect(await limitsOf(tenant, 5)).toEqual([
    { tool: null, rule: 'limits.perCaller', rate: '2/30min', refused: 3, canRaise: false },
    { tool: null, rule: 'limits.perCaller', rate: '1/30min', refused: 2, canRaise: false },
  ]);
});

test('a limit that cannot be raised is refused with the cause', async () => {
  const { tenant } = await deployment.connect();
  const raise = (tool, rate) => tenant.api('POST', '/policy/raise-limit', { tool, rate });
  await expect(raise('mock/read', '10/min')).rejects.toThrow(/400.*higher than.*limits\.perTool/);
  await expect(raise('*', '100/min')).rejects.toThrow(/400.*one tool's own name/);
  for (const tool of ['mock/*', 'mock/raed'])
    await expect(raise(tool, '100/min')).rejects.toThrow(/400.*must be a registered tool/);
  await expect(raise('mock/read', 'lots')).rejects.toThrow(/400.*must be a rate/);
});

test('the command line shows the setting, and raises it', async () => {
  const { gatehouse } = deployment;
  const { tenant, agent } = await deployment.connect({ policy: POLICY });
  const variables = { GATEHOUSE_API_URL: gatehouse.apiUrl, GATEHOUSE_API_KEY: tenant.apiKey };
  const run = (line) => gatehouse.run(line.split(' '), variables).succeeds();
  await callsOf(agent, 'read', 3);
  await limitsOf(tenant, 1);
  expect(await run('audit search')).toContain('(rate_limited, rule limits.perTool, 2/30min)');
  expect(await run('policy raise-limit mock__read 20000/30min --yes')).toContain(
    'limits.perCaller (600/min) binds next',
  );
  expect(codeOf(await agent.call('read'))).toBe('ok');
});
