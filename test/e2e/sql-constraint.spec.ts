import { useDeployment } from '../support/deployment.js';
import { tool } from '../support/mock-server.js';
import { codeOf } from '../support/raw-agent.js';

const deployment = useDeployment();

// Past 256 KiB a call is judged in another thread, which loads its own parsers.
const bulk = 'Revenue grew in all regions. '.repeat(10_000);
const inputSchema = { type: 'object', properties: { notify: { type: ['array', 'null'] } } };

test.each([
  [undefined, 'SELECT [id] FROM [orders]', 'SELECT 1; DELETE FROM orders'],
  ['postgresql', 'SELECT $$a;b$$ FETCH FIRST ROW ONLY', 'SELECT * INTO copy FROM orders'],
  ['tsql', 'SELECT TOP 5 * FROM #orders WITH (NOLOCK)', 'SELECT 1 SHUTDOWN'],
])(
  'with the dialect %s, the proxy, its threads and the API agree',
  async (dialect, read, write) => {
    const { agent, server, tenant } = await deployment.connect({
      tools: [tool('query', { inputSchema })],
    });
    const described = (sql) => ({ roles: ['user'], tool: 'mock/query', arguments: { sql } });
    await tenant.api('PUT', '/policy', {
      allow: [{ tools: ['*'] }],
      require: [
        {
          arguments: {
            sql: { sql: { dialect, statements: ['select'] } },
            'notify[]': { email: { domains: ['example.com'] }, optional: true },
          },
        },
      ],
      tests: [
        { name: 'reads', ...described(read), expect: 'allow' },
        { name: 'writes', ...described(write), expect: 'deny' },
      ],
    });

    for (const note of ['', bulk]) {
      const call = (sql) =>
        agent.request('tools/call', { name: 'query', arguments: { sql, notify: null, note } });
      expect(codeOf(await call(write))).toBe('argument_not_allowed');
      expect(codeOf(await call(read))).toBe('ok');
    }
    expect(server.calls).toHaveLength(2);
  },
);
