import { z } from 'zod';
import { HOME_KINDS } from '#libs/mcp/sandbox';
import { LIMITS } from '#libs/platform/config';
import { CommandRefused, formatHost, parseHost } from '#libs/mcp/sandbox';
import { connectorName } from '../connectors/connectors.schemas.js';
import { outboundUrl } from '../http/fields.js';
import { authSchema } from './auth.schemas.js';
import { TlsFields } from './tls/tls.schemas.js';

const url = outboundUrl('; put credentials in headers');

/** These carry the protocol, so Gatehouse sets them itself. */
const RESERVED_HEADER =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|content-(length|type|encoding)|accept|accept-encoding|last-event-id|mcp-.*)$/i;

const headers = z
  .record(
    z.string(),
    z
      .string()
      .trim()
      .max(8192)
      .regex(/^[\x20-\x7e]*$/, 'must be printable ASCII'),
  )
  .superRefine((given, context) => {
    const seen = new Set<string>();
    for (const header of Object.keys(given)) {
      const refuse = (message: string): void =>
        context.addIssue({ code: 'custom', path: [header], message });
      if (!/^[\w!#$%&'*+.^`|~-]{1,100}$/.test(header)) refuse('is not a valid header name');
      else if (RESERVED_HEADER.test(header)) refuse('is set by Gatehouse itself');
      else if (seen.has(header.toLowerCase())) refuse('is given twice');
      else if (seen.size === 32) return refuse('is past the limit of 32 headers');
      seen.add(header.toLowerCase());
    }
  })
  .describe('Sent with every request, and stored encrypted');

const word = z
  .string()
  .max(16_384)
  .refine((text) => !text.includes('\0'), 'must not contain a NUL');
const folders = z.array(word.min(1)).max(32).default([]);

const host = z
  .string()
  .max(300)
  .transform((entry, context) => {
    try {
      return formatHost(parseHost(entry));
    } catch (error) {
      if (!(error instanceof CommandRefused)) throw error;
      context.addIssue({ code: 'custom', message: error.message });
      return z.NEVER;
    }
  });

export const sandboxSchema = z.strictObject({
  read: folders,
  write: folders,
  home: z
    .enum(HOME_KINDS)
    .default('caller')
    .describe('A home that lasts for each caller, one that all callers share, or none that lasts'),
  network: z.boolean().default(false).describe('Any host that the egress guard allows'),
  hosts: z
    .array(host)
    .max(LIMITS.hostsPerSandbox)
    .optional()
    .describe(
      'The only hosts that it may reach, whatever network says. Each is a name, an address, *.domain or *, with an optional :port.',
    ),
});

export const httpFields = {
  url,
  connector: connectorName
    .nullable()
    .describe('The connector through which it is reached. With null, Gatehouse connects directly.'),
  headers,
  auth: authSchema.nullable().describe('How Gatehouse gets OAuth tokens for it. Null removes it.'),
  tls: TlsFields.nullable().describe(
    'Its own CA and client certificate. An edit keeps what it leaves out, and null removes.',
  ),
};

export const commandFields = {
  command: word
    .min(1)
    .regex(/^(\/.*|\S+)$/, 'must be the program alone; its arguments go in args')
    .describe("An interpreter or package runner on the operator's allowlist"),
  args: z.array(word).max(200),
  env: z
    .record(z.string().max(200), word)
    .refine((env) => Object.keys(env).length <= 100, 'is past the limit of 100 variables')
    .describe('Stored encrypted'),
  sandbox: sandboxSchema,
};

export const TargetFields = z.strictObject({ ...httpFields, ...commandFields }).partial();
export type TargetFields = z.infer<typeof TargetFields>;
