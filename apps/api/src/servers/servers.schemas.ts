import { z } from 'zod';
import { HOME_KINDS } from '#libs/mcp/sandbox';
import { annotationsSchema } from '#libs/policy';
import { parseDuration } from '#libs/base/units';
import { timestamp } from '../http/fields.js';
import { ByNumber, NOT_A_CURSOR } from '../http/paging.js';
import { authViewSchema, scopesSchema } from './auth.schemas.js';
import { TargetFields } from './target.schemas.js';
import { tlsViewSchema } from './tls/tls.schemas.js';

const name = z
  .string()
  .max(40)
  .regex(
    /^[A-Za-z\d]+(?:(?:-+|_)[A-Za-z\d]+)*$/,
    'must be letters and digits, with hyphens or single underscores between them',
  );

const timeout = z
  .string('must be a duration with its unit, such as "30s"')
  .refine((text) => {
    const ms = parseDuration(text) ?? 0;
    return ms >= 100 && ms <= 86_400_000;
  }, 'must be a duration from 100ms to 1d, such as 10m')
  .describe('How long a call may go without an answer or progress');

const sampling = z.boolean().describe("Whether the server may ask for the client's model");
const roots = z.boolean().describe("Whether the server may ask for the client's roots");

const validation = z
  .enum(['enforce', 'warn'])
  .describe("With warn, arguments that do not fit a tool's schema are only recorded");
const onTextChange = z
  .enum(['refuse', 'keep'])
  .describe(
    'With keep, a tool whose titles or descriptions alone have changed stays in use, and clients see the accepted text',
  );
const suggestion = z.string().nullable().describe('Advice on onTextChange, if text keeps changing');
const status = z
  .enum(['pinned', 'changed', 'new', 'flagged'])
  .describe('All but pinned wait for an admin; flagged looks suspicious');

export const AddServer = TargetFields.extend({
  name,
  enabled: z.boolean().default(true),
  timeout: timeout.default('10m'),
  sampling: sampling.default(false),
  roots: roots.default(false),
  validation: validation.default('enforce'),
  onTextChange: onTextChange.default('refuse'),
});
export type AddServer = z.infer<typeof AddServer>;

export const EditServer = TargetFields.extend({
  enabled: z.boolean(),
  timeout,
  sampling,
  roots,
  validation,
  onTextChange,
}).partial();
export type EditServer = z.infer<typeof EditServer>;

export const GrantScopes = z.strictObject({ scopes: scopesSchema.min(1) });
export type GrantScopes = z.infer<typeof GrantScopes>;

export const Overrides = annotationsSchema
  .partial()
  .refine(
    ({ readOnly, destructive }) => !(readOnly && destructive),
    'a tool cannot be both readOnly and destructive',
  );
export type Overrides = z.infer<typeof Overrides>;

const toolSummarySchema = z.object({
  name: z.string(),
  status,
});

export const ToolView = toolSummarySchema.extend({
  combinedName: z.string().describe("Its name at the tenant's proxyUrl"),
  digest: z.string(),
  listed: z
    .boolean()
    .describe(
      'False if the last refresh or recheck did not find it: it is gone, or only some sessions get it',
    ),
  annotations: annotationsSchema.describe('What the policy sees'),
  overrides: annotationsSchema.partial(),
  unenforced: z
    .array(z.string())
    .describe('The parts of its input schema that are not enforced, each with the reason'),
  definition: z.looseObject({}),
});
export type ToolView = z.infer<typeof ToolView>;

const names = z.array(z.string()).readonly();

export const ServerView = z.object({
  id: z.uuid(),
  name: z.string(),
  enabled: z.boolean(),
  url: z.string().optional().describe('With the parts that may be secret masked'),
  connector: z.string().optional().describe('The connector through which it is reached'),
  headerNames: names.optional(),
  auth: authViewSchema.optional(),
  tls: tlsViewSchema.optional(),
  command: z.string().optional(),
  args: names.optional().describe('With the parts that may be secret masked'),
  envNames: names.optional(),
  package: z
    .object({ name: z.string(), version: z.string() })
    .optional()
    .describe('What npx or uvx runs, until the server is updated'),
  sandbox: z
    .object({
      read: names,
      write: names,
      home: z.enum(HOME_KINDS).optional(),
      network: z.boolean(),
      hosts: names.optional(),
    })
    .optional(),
  isolation: z
    .enum(['bubblewrap', 'limits', 'unavailable'])
    .optional()
    .describe('The level in force for a command'),
  timeout: z.string(),
  sampling,
  roots,
  validation,
  onTextChange,
  instructions: status.nullable().describe('The status of its instructions, if it has any'),
  transport: z.enum(['streamable-http', 'http+sse', 'stdio']),
  protocolVersions: z.array(z.string()),
  health: z
    .enum(['healthy', 'failing', 'unknown'])
    .describe(
      'As of the last time that Gatehouse talked to it. It is failing while its connector is away.',
    ),
  checkedAt: timestamp.nullable(),
  lastError: z.string().nullable(),
  lastErrorAt: timestamp.nullable(),
  warnings: z
    .array(z.string())
    .describe(
      'From the last time that it was asked for its tools, such as why one was left out, and of certificates that expire',
    ),
  proxyUrl: z.url(),
  createdAt: timestamp,
  tools: z.array(toolSummarySchema),
  views: z
    .array(z.object({ uri: z.string(), digest: z.string(), status }))
    .describe('The pages of its MCP Apps. A changed one is there twice, as pinned and as changed.'),
  keptChanges: z
    .number()
    .describe('How many of its changes need no admin, since the pinned definition stays in use'),
  suggestion,
});
export type ServerView = z.infer<typeof ServerView>;

export const SavedServer = ServerView.extend({ warnings: z.array(z.string()) });
export type SavedServer = z.infer<typeof SavedServer>;

export const ByName = ByNumber.extend({
  cursor: z.base64url(NOT_A_CURSOR).optional(),
});
export type ByName = z.infer<typeof ByName>;

export const ChangeView = z.object({
  kind: z.enum(['tool', 'instructions', 'view']),
  tool: z.string().describe('As server/tool, or server/uri for a view'),
  name: z.string(),
  status,
  findings: z.array(
    z.object({ detector: z.string(), score: z.number(), where: z.string(), through: names }),
  ),
  digest: z.string(),
  diff: z
    .string()
    .describe('A unified diff from the pinned definition, with invisible characters escaped'),
  textOnly: z.boolean().describe('Only titles, descriptions or instructions differ'),
  refused: z.boolean().describe('Whether its tool or view is hidden and refused meanwhile'),
  suggestion,
  noticedAt: timestamp,
});
export type ChangeView = z.infer<typeof ChangeView>;

export const AppViewSource = z.object({
  uri: z.string(),
  digest: z.string(),
  listedMeta: z.looseObject({}).nullable().describe('Its _meta.ui in resources/list'),
  contents: z.array(z.looseObject({})).describe('As resources/read gives them'),
});
export type AppViewSource = z.infer<typeof AppViewSource>;

export const Accept = z.strictObject({
  digests: z
    .array(z.string().regex(/^[\da-f]{64}$/, 'must be the digest of a change'))
    .min(1)
    .max(10_000),
});
export type Accept = z.infer<typeof Accept>;

export const Accepted = z.object({ accepted: z.array(z.string()) });
export type Accepted = z.infer<typeof Accepted>;

export const LogLineView = z.object({ time: timestamp, text: z.string() });
export type LogLineView = z.infer<typeof LogLineView>;
