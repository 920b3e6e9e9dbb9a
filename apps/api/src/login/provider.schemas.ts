import { z } from 'zod';
import { isSafeEndpoint } from '#libs/upstreams/accounts';
import { LOGIN_LIMITS } from '#libs/auth/logins';
import { parseDuration } from '#libs/base/units';
import { label, labels, timestamp } from '../http/fields.js';

/** Gatehouse sets these itself, and its checks rest on them. */
const OWN_PARAMETERS =
  /^(client_id|redirect_uri|response_(type|mode)|scope|state|nonce|code_challenge.*|request(_uri)?)$/;

const isIssuer = (text: string): boolean =>
  /^[!-~]+$/.test(text) && !/[?#@]/.test(text) && isSafeEndpoint(text);

function isRecheck(text: string): boolean {
  const ms = parseDuration(text) ?? 0;
  return ms >= 3000 && ms <= LOGIN_LIMITS.longestRecheckMs;
}

const atMost = <Shape extends z.ZodRecord>(entries: number, shape: Shape): Shape =>
  shape.refine(
    (record) => Object.keys(record).length <= entries,
    `must have at most ${entries} entries`,
  );

const rights = z.strictObject({
  memberRole: z
    .enum(
      ['admin', 'deployer', 'approver', 'auditor'],
      'must be admin, deployer, approver or auditor',
    )
    .optional(),
  approverGroups: labels.optional(),
  roles: labels.optional().describe('As a caller'),
});

const settings = z.strictObject({
  scopes: z
    .array(z.string().regex(/^[!#-[\]-~]{1,500}$/, 'must be one scope'))
    .max(50)
    .refine((scopes) => scopes.includes('openid'), 'must include openid'),
  parameters: atMost(20, z.record(label, label))
    .refine(
      (given) => !Object.keys(given).some((name) => OWN_PARAMETERS.test(name)),
      'must not replace what Gatehouse sends',
    )
    .default({})
    .describe('Added to the request that sends a browser to the provider'),
  groupsClaim: label.default('groups'),
  groups: atMost(LOGIN_LIMITS.groupsPerPerson, z.record(label, rights)).default({}),
  defaultRoles: labels.default([]).describe('The caller roles of everyone who signs in'),
  requiredClaims: atMost(20, z.record(label, label)).default({}),
  trustEmail: z
    .boolean()
    .default(false)
    .describe('Take an address as verified if the provider does not say'),
  recheckEvery: z
    .string()
    .refine(isRecheck, 'must be from 3s to 15m, as a whole number with one unit, such as 90s')
    .default('15m'),
  requireDpop: z.boolean().default(false),
});

export const SetProvider = settings.partial({ scopes: true }).extend({
  issuer: z
    .string()
    .max(2000)
    .refine(isIssuer, 'must be an https URL with no query, exactly as the provider writes it'),
  clientId: label,
  clientSecret: z
    .string()
    .regex(/^[ -~]{1,4096}$/, 'must be printable ASCII')
    .nullable()
    .optional()
    .describe(
      'Left out, the stored one stays if the issuer and the client do. Null for a public client.',
    ),
});
export type SetProvider = z.infer<typeof SetProvider>;

export const ProviderView = settings.extend({
  issuer: z.string(),
  clientId: z.string(),
  hasSecret: z.boolean(),
  redirectUri: z.string().describe('To register at the provider'),
  loginUrl: z.string(),
  updatedAt: timestamp,
});
export type ProviderView = z.infer<typeof ProviderView>;
