import path from 'node:path';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { durationSchema, parsedText, rateSchema, sizeSchema } from '#libs/base/units';
import type { Cidr } from './hosts.js';

const port = parsedText(
  (text) =>
    /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= 65_535 ? Number(text) : undefined,
  'must be a port from 1 to 65535',
);

const publicUrl = parsedText((text) => {
  const url = URL.parse(text);
  return url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`
    ? url.origin
    : undefined;
}, 'must be an http or https address with no path, such as https://gateway.example.com');

/** The host is optional where a Unix socket is named in the query. */
const isUrl = (text: string): boolean => URL.canParse(text.replace('@/', '@localhost/'));

const urlStartingWith = (...starts: string[]): z.ZodType<string, string> =>
  parsedText(
    (text) => (starts.some((start) => text.startsWith(start)) && isUrl(text) ? text : undefined),
    `must be a URL that starts with ${starts.join(' or ')}`,
  );

/** These parse, but with the user as the host, or with only the start of the password. */
const CUT_PASSWORD = /#.*@|[?&]password=[^&]*#|^\w+:\/\/[^@/?:]*:\d*[/?][^=@]*@[^?]*[/:]/;

const urlWithPassword = (...starts: string[]): z.ZodType<string, string> =>
  z
    .string()
    .refine(
      (text) =>
        !starts.some((start) => text.startsWith(start)) ||
        (isUrl(text) && !CUT_PASSWORD.test(text)),
      'must be a valid URL. Percent-encode special characters in the password (# as %23, / as %2F, ? as %3F, @ as %40, % as %25), and check the host and port',
    )
    .pipe(urlStartingWith(...starts));

const listOf = <T>(item: z.ZodType<T, string>): z.ZodType<T[], string> =>
  z
    .string()
    .transform((text) =>
      text
        .split(',')
        .map((part) => part.trim())
        .filter(Boolean),
    )
    .pipe(z.array(item));

const cidr = parsedText(
  (text): Cidr | undefined => (ipaddr.isValidCIDR(text) ? ipaddr.parseCIDR(text) : undefined),
  'must be CIDR ranges separated by commas, such as 10.0.0.0/8,fd00::/8, or none',
);

const ranges = z
  .string()
  .transform((text) => (text === 'none' ? '' : text))
  .pipe(listOf(cidr));

const host = parsedText(
  (text) =>
    /^[\w.:-]+$/.test(text) && URL.canParse(`http://${text.includes(':') ? `[${text}]` : text}`)
      ? text.toLowerCase()
      : undefined,
  'must be a host name or an IP address, without a port',
);

const masterKey = parsedText(
  (text) => (/^[\w+/-]{43}=?$/.test(text) ? Buffer.from(text, 'base64') : undefined),
  'must be 32 bytes in base64 (openssl rand -base64 32)',
);

const messageSize = sizeSchema.refine((bytes) => bytes <= 2 ** 28, 'must be at most 256MiB');

const drainTime = durationSchema.refine((ms) => ms <= 3_600_000, 'must be at most 1h');

const atLeastASecond = durationSchema.refine((ms) => ms >= 1000, 'must be at least 1s');

const flag = z.stringbool('must be true or false');

const count = parsedText(
  (text) => (/^[1-9]\d{0,5}$/.test(text) ? Number(text) : undefined),
  'must be a whole number from 1 to 999999',
);

const folder = parsedText(
  (text) => (path.isAbsolute(text) ? path.resolve(text) : undefined),
  'must be absolute paths separated by commas',
);

const program = z
  .string()
  .regex(/^(\w[\w.+-]*|\/[^=]+)$/, 'must name programs by a bare name or an absolute path');

/** `npm run docs` makes the reference from these comments. */
export const variables = z.object({
  // Addresses
  /** The address to listen on. */
  GATEHOUSE_HOST: host.default('127.0.0.1'),
  /** The port of the API and the console. */
  GATEHOUSE_API_PORT: port.default(3000),
  /** The port of the proxy. */
  GATEHOUSE_PROXY_PORT: port.default(8080),
  /** The API's public address. By default, it is made from the host and port. */
  GATEHOUSE_API_URL: publicUrl.optional(),
  /** The proxy's public address. By default, it is made from the host and port. */
  GATEHOUSE_PROXY_URL: publicUrl.optional(),
  /** Names to accept as `Host`, beside the public ones, `localhost` and IP addresses. */
  GATEHOUSE_ALLOWED_HOSTS: listOf(host).default([]),
  /** Values to accept as `Origin`, beside the public addresses and, when local, loopback. */
  GATEHOUSE_ALLOWED_ORIGINS: listOf(
    z
      .string()
      .regex(/^[a-z][\w+.-]*:\/\/[^/]+$/, 'must be origins such as https://app.example.com'),
  ).default([]),
  /** Private CIDR ranges that tenants may reach. By default loopback when local, else `none`. */
  GATEHOUSE_EGRESS_ALLOW: ranges.optional(),
  /** CIDR ranges of the load balancers whose `X-Forwarded-For` is believed. */
  GATEHOUSE_TRUSTED_PROXIES: ranges.prefault('none'),

  // The way out
  /** The [outbound proxy](../operations/outbound-proxy.md) for https, as `http://user:password@host:port` or `https://…`. */
  HTTPS_PROXY: z.string().optional(),
  /** The same, and it wins if both are set. */
  https_proxy: z.string().optional(),
  /** The outbound proxy for plain http. */
  HTTP_PROXY: z.string().optional(),
  /** The same, and it wins if both are set. */
  http_proxy: z.string().optional(),
  /** Domains, addresses and CIDR ranges that are reached without a proxy. So is loopback, unless the proxy is on it. */
  NO_PROXY: z.string().optional(),
  /** The same, and it wins if both are set. */
  no_proxy: z.string().optional(),
  /** Domains that the outbound proxy resolves, unchecked by the egress guard. `*` is any name that is not found here. */
  GATEHOUSE_EGRESS_PROXY_RESOLVES: z.string().optional(),
  /** A PEM file of certificate authorities to trust, beside the public ones. */
  NODE_EXTRA_CA_CERTS: z.string().optional(),

  // Data and keys
  /** The folder for the embedded database, a generated master key and the default storage. */
  GATEHOUSE_DATA_DIR: z.string().default('./.gatehouse'),
  /** PostgreSQL, as `postgresql://…`, with libpq's `sslmode`, `sslrootcert`, `sslcert` and `sslkey`. Without it, `gatehouse start` uses the embedded database. */
  DATABASE_URL: urlWithPassword('postgres://', 'postgresql://').optional(),
  /** Redis, as `redis://…` or `rediss://…`, which takes `sslrootcert`, `sslcert` and `sslkey`. Several proxies need it. */
  REDIS_URL: urlWithPassword('redis://', 'rediss://').optional(),
  /** Where reports and checkpoints go: `file:///folder` or `s3://bucket/prefix`. */
  GATEHOUSE_STORAGE_URL: urlStartingWith('file:', 's3://').optional(),
  /** An S3 server other than Amazon's. The bucket then goes in the path, not the host name. */
  AWS_ENDPOINT_URL: z.string().optional(),
  /** The same, and it wins if both are set. */
  AWS_ENDPOINT_URL_S3: z.string().optional(),
  /** 32 bytes in base64, which wrap every tenant's keys. `gatehouse start` can generate it. */
  GATEHOUSE_MASTER_KEY: masterKey.optional(),
  /** The key before it, during a rotation. */
  GATEHOUSE_PREVIOUS_MASTER_KEY: masterKey.optional(),

  // Tenants and their servers
  /** `open` (the default when local) or `token`, with which sign-up needs the operator's token. */
  GATEHOUSE_SIGNUP: z.enum(['open', 'token'], 'must be open or token').optional(),
  /** The bearer token with which the operator creates and manages tenants. */
  GATEHOUSE_OPERATOR_TOKEN: z.string().optional(),
  /** The most requests that one tenant may send to the proxy, unless it has a quota. */
  GATEHOUSE_TENANT_RATE: rateSchema.prefault('1000/s'),
  /** How often a worker compares each server with its pins. It starts stdio servers to do so. */
  GATEHOUSE_RECHECK_INTERVAL: atLeastASecond.prefault('15m'),

  // The proxy
  /** The largest request to the proxy, up to `256MiB`. */
  GATEHOUSE_MAX_REQUEST_SIZE: messageSize.prefault('8MiB'),
  /** The largest message from a server, up to `256MiB`. */
  GATEHOUSE_MAX_RESPONSE_SIZE: messageSize.prefault('32MiB'),
  /** How long an idle session keeps its connections to servers, from `1s` to `1d`. */
  GATEHOUSE_IDLE_TIMEOUT: durationSchema
    .refine((ms) => ms >= 1000 && ms <= 86_400_000, 'must be from 1s to 1d')
    .prefault('10m'),
  /** How long a stopping proxy still takes requests while `/readyz` answers 503, up to `1h`. */
  GATEHOUSE_DRAIN_DELAY: drainTime.prefault('0s'),
  /** How long running calls then have to finish, up to `1h`. */
  GATEHOUSE_DRAIN_TIMEOUT: drainTime.prefault('10s'),
  /** Clients' connections to one proxy. By default, it follows from the limit on open files. */
  GATEHOUSE_MAX_CONNECTIONS: count.optional(),

  // stdio servers
  /** Whether tenants may register commands as servers, which run in the sandbox. */
  MCP_STDIO_SERVERS_ENABLED: flag.default(false),
  /** The folder for stdio servers' homes and packages. By default, `servers` in the data directory. */
  GATEHOUSE_STDIO_DATA_DIR: z.string().optional(),
  /** The programs that a command may start with: names on `PATH`, or absolute paths. */
  GATEHOUSE_STDIO_COMMANDS: listOf(program).prefault('node,python,python3,npx,uvx,uv'),
  /** The folders under which a tenant may ask for mounts. */
  GATEHOUSE_STDIO_MOUNTS: listOf(folder).default([]),
  /** Whether a tenant may give a command hosts to reach, or the network, through the egress guard. */
  GATEHOUSE_STDIO_NETWORK: flag.default(false),
  /** The [mirror](packages.md#mirrors-and-certificates) for `npx`. By default, the registry in npm's own settings. */
  GATEHOUSE_NPM_REGISTRY: urlStartingWith('http://', 'https://').optional(),
  /** The mirror for `uvx`. By default, the first of the next three that is set. */
  GATEHOUSE_PYPI_INDEX: urlStartingWith('http://', 'https://').optional(),
  /** uv's index. Credentials in it are not used. */
  UV_DEFAULT_INDEX: z.string().optional(),
  /** Its older name. */
  UV_INDEX_URL: z.string().optional(),
  /** pip's index. */
  PIP_INDEX_URL: z.string().optional(),
  /** A file of certificate authorities for downloads of packages, beside `NODE_EXTRA_CA_CERTS`. */
  SSL_CERT_FILE: z.string().optional(),
  /** The size on disk of one server's package, with its dependencies. */
  GATEHOUSE_STDIO_PACKAGE_SIZE: sizeSchema.prefault('1GiB'),
  /** The bubblewrap program. */
  GATEHOUSE_STDIO_BUBBLEWRAP: program.default('bwrap'),
  /** Whether commands run with resource limits alone where bubblewrap does not work. */
  GATEHOUSE_STDIO_WEAK_ISOLATION: flag.default(false),
  /** Running stdio servers of one tenant, in each Gatehouse process. One caller gets three quarters. */
  GATEHOUSE_STDIO_MAX_PROCESSES: count.default(64),
  /** Private memory of each process of a stdio server. */
  GATEHOUSE_STDIO_MEMORY: sizeSchema.prefault('2GiB'),
  /** CPU time of each such process. */
  GATEHOUSE_STDIO_CPU_TIME: atLeastASecond.prefault('1h'),
  /** Processes and threads of one stdio server. */
  GATEHOUSE_STDIO_THREADS: count.default(1024),
  /** Open files of each process of a stdio server. */
  GATEHOUSE_STDIO_OPEN_FILES: count.default(1024),
  /** The largest file that a stdio server may write. */
  GATEHOUSE_STDIO_FILE_SIZE: sizeSchema.prefault('256MiB'),
  /** The quota of each home of a stdio server. */
  GATEHOUSE_STDIO_HOME_SIZE: sizeSchema.prefault('1GiB'),
  /** The files, folders and links that each home may hold. */
  GATEHOUSE_STDIO_HOME_FILES: count.default(100_000),
  /** The size of each of a stdio server's `/tmp` and `/dev/shm`, and of a home that does not last. */
  GATEHOUSE_STDIO_TMP_SIZE: sizeSchema.prefault('512MiB'),

  // Monitoring
  /** The port for metrics and probes. Without it, nothing is measured. */
  GATEHOUSE_METRICS_PORT: port.optional(),
  /** The address of the metrics port. It does not follow `GATEHOUSE_HOST`. */
  GATEHOUSE_METRICS_HOST: host.default('127.0.0.1'),
  /** The bearer token that a scraper must send. Required if stdio servers can use the network. */
  GATEHOUSE_METRICS_TOKEN: z.string().optional(),
  /** The OTLP/HTTP collector. Setting it turns tracing on. */
  OTEL_EXPORTER_OTLP_ENDPOINT: urlStartingWith('http://', 'https://').optional(),
  /** The full URL for traces, in place of the one above. */
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: urlStartingWith('http://', 'https://').optional(),
  /** `none` turns tracing off. */
  OTEL_TRACES_EXPORTER: z.string().optional(),
  /** `true` turns tracing off. */
  OTEL_SDK_DISABLED: z.string().optional(),
  /** The most requests that one proxy traces. One tenant gets half at most. */
  GATEHOUSE_TRACE_RATE: rateSchema.prefault('100/s'),
  /** `debug`, `info`, `warn`, `error` or `silent`. */
  GATEHOUSE_LOG_LEVEL: z
    .enum(
      ['debug', 'info', 'warn', 'error', 'silent'],
      'must be debug, info, warn, error or silent',
    )
    .default('info'),
});

export type Variables = z.output<typeof variables>;
