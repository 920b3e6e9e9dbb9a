import {
  readConfig,
  readSettings,
  StartupError,
  unexpectedHostOrOrigin,
  unknownVariables,
  warningsAbout,
} from './index.js';

describe('readSettings', () => {
  it('needs nothing, and takes a blank variable for an unset one', () => {
    expect(readSettings({ GATEHOUSE_API_PORT: ' ', DATABASE_URL: '' })).toMatchObject({
      apiUrl: 'http://127.0.0.1:3000',
      proxyUrl: 'http://127.0.0.1:8080',
      databaseUrl: undefined,
      maxRequestBytes: 8 * 2 ** 20,
      tenantRate: { limit: 1000, windowMs: 1000 },
    });
  });

  it.each([
    ['GATEHOUSE_HOST', 'host.test:80'],
    ['GATEHOUSE_HOST', '10.0.0.256'],
    ['GATEHOUSE_HOST', 'fe80::1%eth0'],
    ['GATEHOUSE_API_PORT', '65536'],
    ['GATEHOUSE_PROXY_PORT', '80.5'],
    ['GATEHOUSE_API_URL', 'https://user:hunter2@a.test'],
    ['GATEHOUSE_PROXY_URL', 'https://a.test/path'],
    ['GATEHOUSE_ALLOWED_ORIGINS', 'https://a.test/'],
    ['DATABASE_URL', 'mysql://user:hunter2@db/x'],
    ['REDIS_URL', 'redis://:hunter2@db:port'],
    ['GATEHOUSE_STORAGE_URL', 'file://relative/folder'],
    ['GATEHOUSE_STORAGE_URL', 'file:///a%2Fb'],
    ['GATEHOUSE_STORAGE_URL', 'file:///100%'],
    ['GATEHOUSE_STORAGE_URL', 's3://key:hunter2@bucket/prefix'],
    ['GATEHOUSE_STORAGE_URL', 's3://localhost:9000/bucket'],
    ['GATEHOUSE_STORAGE_URL', 's3://bucket/prefix?region=hunter2'],
    ['GATEHOUSE_STORAGE_URL', 's3://bucket/a/../b'],
    ['GATEHOUSE_STORAGE_URL', 's3:///prefix'],
    ['GATEHOUSE_MASTER_KEY', 'hunter2'],
    ['GATEHOUSE_SIGNUP', 'hunter2'],
    ['GATEHOUSE_EGRESS_ALLOW', '192.168.0.0/33'],
    ['GATEHOUSE_TENANT_RATE', '0/s'],
    ['GATEHOUSE_MAX_REQUEST_SIZE', '1GiB'],
    ['GATEHOUSE_IDLE_TIMEOUT', '5ms'],
    ['MCP_STDIO_SERVERS_ENABLED', 'perhaps'],
    ['GATEHOUSE_STDIO_COMMANDS', 'node,bin/python'],
    ['GATEHOUSE_STDIO_MOUNTS', '/srv,servers'],
    ['GATEHOUSE_STDIO_MAX_PROCESSES', '-4'],
    ['GATEHOUSE_STDIO_CPU_TIME', '5ms'],
    ['GATEHOUSE_LOG_LEVEL', 'loud'],
    ['OTEL_EXPORTER_OTLP_ENDPOINT', 'collector:4318'],
  ])('names %s and not its value %s', (name, value) => {
    const read = () => readSettings({ [name]: value });
    expect(read).toThrow(StartupError);
    expect(read).toThrow(new RegExp(`^${name} must`));
    expect(read).not.toThrow(value);
  });

  it.each([
    ['OTEL_TRACES_EXPORTER', 'OTLP', 'console'],
    ['OTEL_EXPORTER_OTLP_PROTOCOL', 'http/protobuf', 'grpc'],
    ['OTEL_TRACES_SAMPLER', 'parentbased_traceidratio', 'ALWAYS_OFF'],
    ['OTEL_TRACES_SAMPLER_ARG', '0.01', '1%'],
  ])('takes %s=%s, and warns of %s while it traces', (name, known, ignored) => {
    const tracing = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };
    expect(warningsAbout({ ...tracing, [name]: known })).toEqual([]);
    expect(warningsAbout({ [name]: ignored })).toEqual([]);
    expect(warningsAbout({ ...tracing, [name]: ignored }).join()).toContain(name);
    expect(readSettings({ ...tracing, OTEL_TRACES_EXPORTER: 'NONE' }).tracing).toBe(false);
  });

  it("wants a token for the metrics where tenants' processes have the network", () => {
    const stdio = { MCP_STDIO_SERVERS_ENABLED: 'true', GATEHOUSE_METRICS_PORT: '9464' };
    expect(readSettings(stdio)).toMatchObject({ metricsHost: '127.0.0.1', tracing: false });
    for (const name of ['GATEHOUSE_STDIO_NETWORK', 'GATEHOUSE_STDIO_WEAK_ISOLATION']) {
      const open = { ...stdio, [name]: 'true' };
      expect(() => readSettings(open)).toThrow(/^GATEHOUSE_METRICS_TOKEN must/);
      expect(readSettings({ ...open, GATEHOUSE_METRICS_TOKEN: 'a' }).metricsPort).toBe(9464);
    }
  });

  it.each(['hun#ter2', '#hunter2', '12#hunter2', 'hun/ter2', '12/hunter2', 'hun?ter2', '?hunter2'])(
    'asks for the password %s to be percent-encoded',
    (password) => {
      for (const [name, scheme] of [
        ['DATABASE_URL', 'postgres'],
        ['REDIS_URL', 'redis'],
      ]) {
        const read = (text) => readSettings({ [name]: `${scheme}://me:${text}@localhost/0` });
        expect(() => read(password)).toThrow(new RegExp(`^${name} must .*# as %23[^\\n]*$`));
        expect(() => read(password)).not.toThrow('ter2');
        expect(() => read(encodeURIComponent(password))).not.toThrow();
      }
    },
  );

  it.each([
    'postgres://me@srv:p@ss@localhost:5432/db',
    'postgres://localhost:5432/db?user=me@srv&sslmode=disable&options=a:b',
    'postgres://me@/db?host=/run/postgresql',
  ])('takes %s', (DATABASE_URL) => {
    expect(readSettings({ DATABASE_URL }).databaseUrl).toContain(DATABASE_URL.split('?')[0]);
  });

  it.each(['AWS_ENDPOINT_URL', 'AWS_ENDPOINT_URL_S3'])('wants a scheme in %s', (name) => {
    for (const value of ['127.0.0.1:18333', 'localhost:18333', 'http://']) {
      expect(() => readSettings({ GATEHOUSE_STORAGE_URL: 's3://evidence', [name]: value })).toThrow(
        `${name} must be a URL that starts with https://`,
      );
      expect(readSettings({ [name]: value }).bucket).toBeUndefined();
    }
  });

  it('reports all wrong variables at once', () => {
    expect(() => readSettings({ GATEHOUSE_API_PORT: 'x', REDIS_URL: 'x' })).toThrow(
      /API_PORT.*\nREDIS_URL/,
    );
  });

  it.each([
    [{}, true],
    [{ GATEHOUSE_HOST: '::1' }, true],
    [{ GATEHOUSE_HOST: 'LOCALHOST' }, true],
    [{ GATEHOUSE_HOST: '0.0.0.0' }, false],
    [{ GATEHOUSE_HOST: '::' }, false],
    [{ GATEHOUSE_API_URL: 'https://a.test' }, false],
    [{ GATEHOUSE_PROXY_URL: 'http://127.0.0.1.a.test' }, false],
  ])('opens sign-up and loopback only when local: %j', (environment, local) => {
    const settings = readSettings(environment);
    expect(settings).toMatchObject({ local, signup: local ? 'open' : 'token' });
    expect(settings.egressAllow).toHaveLength(local ? 2 : 0);
  });

  it('lets the operator close loopback', () => {
    expect(readSettings({ GATEHOUSE_EGRESS_ALLOW: 'none' }).egressAllow).toEqual([]);
  });

  it('names what is missing or misspelt', () => {
    expect(() => readSettings({ GATEHOUSE_SIGNUP: 'token' })).toThrow('GATEHOUSE_OPERATOR_TOKEN');
    expect(() => readConfig({})).toThrow('DATABASE_URL');
    expect(() => readConfig({ DATABASE_URL: 'postgres://db/x' })).toThrow('GATEHOUSE_MASTER_KEY');
    expect(unknownVariables({ GATEHOUSE_HOTS: 'x', GATEHOUSE_HOST: 'x', HOME: 'x' })).toEqual([
      'GATEHOUSE_HOTS',
    ]);
  });
});

describe('unexpectedHostOrOrigin', () => {
  const rules = {
    local: readSettings({}),
    hosted: readSettings({
      GATEHOUSE_API_URL: 'https://gate.test',
      GATEHOUSE_ALLOWED_HOSTS: 'Inner.test, other.test',
      GATEHOUSE_ALLOWED_ORIGINS: 'https://app.test',
    }),
  };

  it.each([
    ['local', 'localhost:3000', undefined, undefined],
    ['local', '[::1]:3000', 'http://localhost:5173', undefined],
    ['local', undefined, undefined, 'Host'],
    ['local', 'localhost.evil.test', undefined, 'Host'],
    ['local', 'localhost', 'http://127.0.0.1.evil.test', 'Origin'],
    ['local', 'localhost', 'null', 'Origin'],
    ['local', 'localhost', '', 'Origin'],
    ['hosted', 'GATE.test:443', 'https://gate.test', undefined],
    ['hosted', 'inner.test', 'https://app.test', undefined],
    ['hosted', 'sub.gate.test', undefined, 'Host'],
    ['hosted', 'gate.test', 'http://app.test', 'Origin'],
    ['hosted', 'gate.test', 'http://localhost:5173', 'Origin'],
  ])('%s: Host %s with Origin %s faults %s', (kind, host, origin, header) => {
    expect(unexpectedHostOrOrigin({ host, origin }, rules[kind])?.split(' ')[1]).toBe(header);
  });
});
