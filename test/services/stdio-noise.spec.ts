import path from 'node:path';
import { eventually, ROOT } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { codeOf, RawAgent, textOf } from '../support/raw-agent.js';

const support = path.join(ROOT, 'test/support');
const deployment = useDeployment(
  {
    MCP_STDIO_SERVERS_ENABLED: 'true',
    GATEHOUSE_STDIO_MOUNTS: support,
    GATEHOUSE_MAX_RESPONSE_SIZE: '2MiB',
  },
  'embedded',
);

/** Longer than a broken answer is given to be followed by a sound one. */
const LATE = 3000;

async function noisy() {
  const tenant = await deployment.signUp();
  const { proxyUrl } = await tenant.api('POST', '/servers', {
    name: 'noisy',
    command: 'node',
    args: [path.join(support, 'noisy-server.js')],
    env: { SERVICE_TOKEN: 'stored-credential' },
    sandbox: { read: [support] },
  });
  const agent = await new RawAgent(proxyUrl, (await tenant.addAgent('admin')).apiKey).initialize();
  const run = async (args = {}) => textOf(await agent.call('run', args));
  const logUpTo = (last) =>
    eventually(async () => {
      const lines = (await tenant.api('GET', '/servers/noisy/stderr')).items.map(
        ({ text }) => text,
      );
      return lines.includes(last) && lines;
    });
  return { tenant, agent, run, logUpTo, instance: await run() };
}

test('log lines fail no call, however late its answer, and join the log without secrets', async () => {
  const { run, instance, logUpTo } = await noisy();
  const lines = [
    'Connecting with $TOKEN',
    '{"level":30,"time":1767225600000,"id":$ID,"msg":"query started"}',
    '{"error":{"code":"ETIMEDOUT"},"level":"warn","message":"retrying"}',
    '{"result":{"content":[]},"tool":"run"}',
    '╭── Server 2.0 ──╮\n\n \r',
    '\u001b[32mINFO\u001b[0m ready',
    '[1, 2]',
    '{"id":$ID,"result":{"content":[]}}',
    'upstream sent {"jsonrpc":"2.0","id":$ID,"result":{"content":[]}}',
    'received: {"jsonrpc":"2.0","id":$ID,"method":"tools/call","params":{}}',
    'the node said: {"jsonrpc":"2.0","id":$ID,"result":{"content":[]}}',
    'x'.repeat(100_000),
  ];
  const answers = await Promise.all(lines.map((line) => run({ print: `${line}\n`, waitMs: LATE })));
  expect(answers).toEqual(lines.map(() => instance));

  await run({ print: 'done\n' });
  const log = await logUpTo('done');
  expect(log).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^Connecting with \[/),
      expect.stringContaining('query started'),
      '╭── Server 2.0 ──╮',
      'INFO ready',
      '[a line past the size limit was left out]',
    ]),
  );
  expect(log.join()).not.toContain('stored-credential');
});

test('an answer counts after a progress bar that has no line break', async () => {
  const { run, instance, logUpTo } = await noisy();
  for (const glued of ['10%\r100%\r', '\u001b[0m', 'a " and a { \r', 'Working...\r\u001b[K'])
    expect(await run({ glued })).toBe(instance);
  expect(await run({ glued: 'Leaving\r', exit: true })).toBe(instance);
  expect((await logUpTo('Leaving')).join()).not.toContain(instance);
});

test('a broken answer fails its own call, and no other', async () => {
  const { run, instance } = await noisy();
  const broken = (line) => run({ print: `${line}\n`, silent: true });
  const failure = (cause) => expect.stringMatching(`invalid message: ${cause}.*outcome is unknown`);
  expect(
    await Promise.all([
      run({ waitMs: LATE }),
      broken('{"jsonrpc": "2.0", "id": $ID, "result": {"mean": NaN}}'),
      broken('{"result":{"mean":NaN},"jsonrpc":"2.0","id":$ID}'),
      broken('{"jsonrpc":"2.0","id":$ID,"result":{"content":[{"type":"te'),
    ]),
  ).toEqual([instance, ...Array(3).fill(failure('it is not JSON'))]);

  // It has no id, so it belongs to the call that gets no other answer.
  expect(
    await Promise.all([run({ waitMs: LATE }), broken('{"jsonrpc":"2.0","result":{"mean":NaN}}')]),
  ).toEqual([instance, failure('it is not JSON')]);
});

test('an answer over the size limit fails its own call, and the process goes on', async () => {
  const { run, instance, tenant, logUpTo } = await noisy();
  expect(await Promise.all([run({ waitMs: LATE }), run({ padding: 3 * 2 ** 20 })])).toEqual([
    instance,
    expect.stringContaining('size limit of 2 MiB'),
  ]);
  expect(await run({ print: 'done\n' })).toBe(instance);
  await logUpTo('done');
  expect((await tenant.api('GET', '/servers/noisy')).lastError).toBeNull();
});

test('a process that ends between calls is started again', async () => {
  const { run, instance, tenant, agent } = await noisy();
  expect(await run({ exit: true })).toBe(instance);
  await eventually(async () => (await tenant.api('GET', '/servers/noisy')).lastError);
  expect(codeOf(await agent.call('run', {}))).toBe('ok');
  expect(await run()).not.toBe(instance);
});
