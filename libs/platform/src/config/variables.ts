import path from 'node:path';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { durationSchema, parsedText, rateSchema, sizeSchema } from '#libs/base/units';
import type { Cidr } from './cidr.js';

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

const urlStartingWith = (...starts: string[]): z.ZodType<string, string> =>
  parsedText(
    // The host is optional where a Unix socket is named in the query.
    (text) =>
      starts.some((start) => text.startsWith(start)) &&
      URL.canParse(text.replace('@/', '@localhost/'))
        ? text
        : undefined,
    `must be a URL that starts with ${starts.join(' or ')}`,
  );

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

export const variables = z.object({
  GATEHOUSE_HOST: host.default('127.0.0.1'),
  GATEHOUSE_API_PORT: port.default(3000),
  GATEHOUSE_PROXY_PORT: port.default(8080),
  GATEHOUSE_METRICS_PORT: port.optional(),
  GATEHOUSE_METRICS_HOST: host.default('127.0.0.1'),
  GATEHOUSE_METRICS_TOKEN: z.string().optional(),
  GATEHOUSE_API_URL: publicUrl.optional(),
  GATEHOUSE_PROXY_URL: publicUrl.optional(),
  GATEHOUSE_ALLOWED_HOSTS: listOf(host).default([]),
  GATEHOUSE_ALLOWED_ORIGINS: listOf(
    z
      .string()
      .regex(/^[a-z][\w+.-]*:\/\/[^/]+$/, 'must be origins such as https://app.example.com'),
  ).default([]),
  GATEHOUSE_DATA_DIR: z.string().default('./.gatehouse'),
  DATABASE_URL: urlStartingWith('postgres://', 'postgresql://').optional(),
  REDIS_URL: urlStartingWith('redis://', 'rediss://').optional(),
  GATEHOUSE_STORAGE_URL: urlStartingWith('file:', 's3://').optional(),
  AWS_ENDPOINT_URL: z.string().optional(),
  AWS_ENDPOINT_URL_S3: z.string().optional(),
  GATEHOUSE_MASTER_KEY: masterKey.optional(),
  GATEHOUSE_PREVIOUS_MASTER_KEY: masterKey.optional(),
  GATEHOUSE_SIGNUP: z.enum(['open', 'token'], 'must be open or token').optional(),
  GATEHOUSE_OPERATOR_TOKEN: z.string().optional(),
  GATEHOUSE_EGRESS_ALLOW: ranges.optional(),
  GATEHOUSE_TRUSTED_PROXIES: ranges.prefault('none'),
  GATEHOUSE_TENANT_RATE: rateSchema.prefault('1000/s'),
  GATEHOUSE_MAX_REQUEST_SIZE: messageSize.prefault('8MiB'),
  GATEHOUSE_MAX_RESPONSE_SIZE: messageSize.prefault('32MiB'),
  GATEHOUSE_IDLE_TIMEOUT: durationSchema
    .refine((ms) => ms >= 1000 && ms <= 86_400_000, 'must be from 1s to 1d')
    .prefault('10m'),
  GATEHOUSE_DRAIN_DELAY: drainTime.prefault('0s'),
  GATEHOUSE_DRAIN_TIMEOUT: drainTime.prefault('10s'),
  GATEHOUSE_MAX_CONNECTIONS: count.optional(),
  MCP_STDIO_SERVERS_ENABLED: flag.default(false),
  GATEHOUSE_STDIO_COMMANDS: listOf(program).prefault('node,python,python3,npx,uvx,uv'),
  GATEHOUSE_STDIO_MOUNTS: listOf(folder).default([]),
  GATEHOUSE_STDIO_NETWORK: flag.default(false),
  GATEHOUSE_STDIO_BUBBLEWRAP: program.default('bwrap'),
  GATEHOUSE_STDIO_WEAK_ISOLATION: flag.default(false),
  GATEHOUSE_STDIO_MAX_PROCESSES: count.default(64),
  GATEHOUSE_STDIO_MEMORY: sizeSchema.prefault('2GiB'),
  GATEHOUSE_STDIO_CPU_TIME: atLeastASecond.prefault('1h'),
  GATEHOUSE_STDIO_THREADS: count.default(256),
  GATEHOUSE_STDIO_OPEN_FILES: count.default(1024),
  GATEHOUSE_STDIO_FILE_SIZE: sizeSchema.prefault('256MiB'),
  GATEHOUSE_STDIO_TMP_SIZE: sizeSchema.prefault('512MiB'),
  GATEHOUSE_RECHECK_INTERVAL: atLeastASecond.prefault('15m'),
  OTEL_EXPORTER_OTLP_ENDPOINT: urlStartingWith('http://', 'https://').optional(),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: urlStartingWith('http://', 'https://').optional(),
  OTEL_TRACES_EXPORTER: z.string().optional(),
  OTEL_SDK_DISABLED: z.string().optional(),
  GATEHOUSE_TRACE_RATE: rateSchema.prefault('100/s'),
  GATEHOUSE_LOG_LEVEL: z
    .enum(
      ['debug', 'info', 'warn', 'error', 'silent'],
      'must be debug, info, warn, error or silent',
    )
    .default('info'),
});

export type Variables = z.output<typeof variables>;
