import path from 'node:path';
import ipaddr from 'ipaddr.js';
import type { z } from 'zod';
import { withExplicitTls } from './database-url.js';
import { isLoopback } from './hosts.js';
import { readProxies } from './outbound-proxies.js';
import { StartupError } from './startup-error.js';
import { storageSettings } from './storage.js';
import { variables } from './variables.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface MasterKey {
  readonly current: Buffer;
  /** Accepted beside it, so that it can be replaced while Gatehouse runs. */
  readonly previous?: Buffer;
}

export type Settings = Readonly<z.output<typeof settingsSchema>>;
export type StdioSettings = Settings['stdio'];
export type ResourceLimits = StdioSettings['resourceLimits'];

/** What an app runs on: `gatehouse start` supplies these two where the environment does not. */
export interface Config extends Settings {
  readonly databaseUrl: string;
  readonly masterKey: MasterKey;
}

const LOOPBACK = ['127.0.0.0/8', '::1/128'].map((range) => ipaddr.parseCIDR(range));

const settingsSchema = variables.transform((env) => {
  if (env.GATEHOUSE_SIGNUP === 'token' && !env.GATEHOUSE_OPERATOR_TOKEN) {
    throw new StartupError('GATEHOUSE_OPERATOR_TOKEN must be set when GATEHOUSE_SIGNUP is token.');
  }
  const { GATEHOUSE_MASTER_KEY: current, GATEHOUSE_PREVIOUS_MASTER_KEY: previous } = env;
  if (previous && !current) {
    throw new StartupError(
      'GATEHOUSE_MASTER_KEY must be set when GATEHOUSE_PREVIOUS_MASTER_KEY is.',
    );
  }
  const tenantsShareNetwork =
    env.MCP_STDIO_SERVERS_ENABLED &&
    (env.GATEHOUSE_STDIO_NETWORK || env.GATEHOUSE_STDIO_WEAK_ISOLATION);
  if (env.GATEHOUSE_METRICS_PORT && tenantsShareNetwork && !env.GATEHOUSE_METRICS_TOKEN)
    throw new StartupError(
      "GATEHOUSE_METRICS_TOKEN must be set, since tenants' stdio servers can reach GATEHOUSE_METRICS_PORT.",
    );

  const masterKey: MasterKey | undefined = current && { current, previous };
  const host = env.GATEHOUSE_HOST;
  const apiUrl = env.GATEHOUSE_API_URL ?? addressOf(host, env.GATEHOUSE_API_PORT);
  const proxyUrl = env.GATEHOUSE_PROXY_URL ?? addressOf(host, env.GATEHOUSE_PROXY_PORT);
  const publicHosts = [apiUrl, proxyUrl].map((url) => new URL(url).hostname);
  const local = [host, ...publicHosts].every(isLoopback);
  const dataDir = path.resolve(env.GATEHOUSE_DATA_DIR);
  const outboundProxies = readProxies(env);
  return {
    host,
    apiPort: env.GATEHOUSE_API_PORT,
    proxyPort: env.GATEHOUSE_PROXY_PORT,
    metricsHost: env.GATEHOUSE_METRICS_HOST,
    /** Without it, nothing is measured. */
    metricsPort: env.GATEHOUSE_METRICS_PORT,
    metricsToken: env.GATEHOUSE_METRICS_TOKEN,
    tracing:
      Boolean(env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT ?? env.OTEL_EXPORTER_OTLP_ENDPOINT) &&
      env.OTEL_SDK_DISABLED?.toLowerCase() !== 'true' &&
      env.OTEL_TRACES_EXPORTER?.toLowerCase() !== 'none',
    traceRate: env.GATEHOUSE_TRACE_RATE,
    apiUrl,
    proxyUrl,
    local,
    allowedHosts: [...publicHosts, ...env.GATEHOUSE_ALLOWED_HOSTS],
    allowedOrigins: [apiUrl, proxyUrl, ...env.GATEHOUSE_ALLOWED_ORIGINS],
    dataDir,
    ...storageSettings(env, dataDir, outboundProxies),
    databaseUrl: env.DATABASE_URL,
    redisUrl: env.REDIS_URL,
    masterKey,
    signup: env.GATEHOUSE_SIGNUP ?? (local ? 'open' : 'token'),
    operatorToken: env.GATEHOUSE_OPERATOR_TOKEN,
    egressAllow: env.GATEHOUSE_EGRESS_ALLOW ?? (local ? LOOPBACK : []),
    outboundProxies,
    /** The balancers whose `X-Forwarded-For` is believed. */
    trustedProxies: env.GATEHOUSE_TRUSTED_PROXIES,
    tenantRate: env.GATEHOUSE_TENANT_RATE,
    maxRequestBytes: env.GATEHOUSE_MAX_REQUEST_SIZE,
    maxResponseBytes: env.GATEHOUSE_MAX_RESPONSE_SIZE,
    idleTimeoutMs: env.GATEHOUSE_IDLE_TIMEOUT,
    drainDelayMs: env.GATEHOUSE_DRAIN_DELAY,
    drainTimeoutMs: env.GATEHOUSE_DRAIN_TIMEOUT,
    /** Without it, the limit follows from the process's limit on open files. */
    maxConnections: env.GATEHOUSE_MAX_CONNECTIONS,
    stdio: {
      enabled: env.MCP_STDIO_SERVERS_ENABLED,
      dataDir: path.resolve(env.GATEHOUSE_STDIO_DATA_DIR ?? path.join(dataDir, 'servers')),
      commands: env.GATEHOUSE_STDIO_COMMANDS,
      mounts: env.GATEHOUSE_STDIO_MOUNTS,
      network: env.GATEHOUSE_STDIO_NETWORK,
      /** For a server that names no host. A local installation's loopback is not open to it by default. */
      egressAllow: env.GATEHOUSE_EGRESS_ALLOW ?? [],
      packages: {
        npmRegistry: env.GATEHOUSE_NPM_REGISTRY,
        pypiIndex: env.GATEHOUSE_PYPI_INDEX,
        usualPypiIndex: env.UV_DEFAULT_INDEX ?? env.UV_INDEX_URL ?? env.PIP_INDEX_URL,
        caFiles: [env.NODE_EXTRA_CA_CERTS, env.SSL_CERT_FILE],
        maxBytes: env.GATEHOUSE_STDIO_PACKAGE_SIZE,
      },
      bubblewrap: env.GATEHOUSE_STDIO_BUBBLEWRAP,
      weakIsolation: env.GATEHOUSE_STDIO_WEAK_ISOLATION,
      /** Running servers of one tenant, in one Gatehouse process. */
      maxProcesses: env.GATEHOUSE_STDIO_MAX_PROCESSES,
      homeQuota: { bytes: env.GATEHOUSE_STDIO_HOME_SIZE, files: env.GATEHOUSE_STDIO_HOME_FILES },
      resourceLimits: {
        memoryBytes: env.GATEHOUSE_STDIO_MEMORY,
        cpuSeconds: Math.ceil(env.GATEHOUSE_STDIO_CPU_TIME / 1000),
        /** Processes and threads together, as the kernel counts them. */
        threads: env.GATEHOUSE_STDIO_THREADS,
        openFiles: env.GATEHOUSE_STDIO_OPEN_FILES,
        fileBytes: env.GATEHOUSE_STDIO_FILE_SIZE,
        tmpBytes: env.GATEHOUSE_STDIO_TMP_SIZE,
      },
    },
    recheckIntervalMs: env.GATEHOUSE_RECHECK_INTERVAL,
    logLevel: env.GATEHOUSE_LOG_LEVEL,
  };
});

/** Errors name the variable and never its value, which may be a secret. */
export function readSettings(environment: Environment): Settings {
  const given = Object.entries(environment).filter(([, value]) => value?.trim());
  const parsed = settingsSchema.safeParse(
    Object.fromEntries(given.map(([name, value]) => [name, value?.trim()])),
  );
  if (parsed.success) {
    const url = parsed.data.databaseUrl;
    return { ...parsed.data, databaseUrl: url && withExplicitTls(url, environment) };
  }
  const faults = parsed.error.issues.map((issue) => `${String(issue.path[0])} ${issue.message}.`);
  throw new StartupError([...new Set(faults)].join('\n'));
}

export function readConfig(environment: Environment): Config {
  const settings = readSettings(environment);
  return {
    ...settings,
    databaseUrl: required(settings.databaseUrl, 'DATABASE_URL'),
    masterKey: required(settings.masterKey, 'GATEHOUSE_MASTER_KEY'),
  };
}

export function required<T>(value: T | undefined, variable: string): T {
  if (value !== undefined) return value;
  throw new StartupError(`${variable} must be set. Only "gatehouse start" can do without it.`);
}

/** Likely misspellings. They only earn a warning, as Kubernetes sets such names by itself. */
export function unknownVariables(environment: Environment): string[] {
  // The command line's own may well be set in the shell that starts a server.
  const ofCommands = ['GATEHOUSE_API_KEY', 'GATEHOUSE_CONNECTOR_TOKEN'];
  return Object.keys(environment).filter(
    (name) =>
      name.startsWith('GATEHOUSE_') && !(name in variables.shape) && !ofCommands.includes(name),
  );
}

function addressOf(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://localhost:${port}`;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}
