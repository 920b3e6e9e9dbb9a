import { z } from 'zod';
import { DEFAULT_THRESHOLDS } from '#libs/detectors';
import { clip } from '#libs/base/json';
import { durationSchema, parsedText, rateSchema } from '#libs/base/units';
import { annotationsSchema } from './annotations.js';
import { compileCondition } from './condition.js';
import { exampleSchema, ONE_SUBJECT, subjectIn } from './example.js';
import { parseNamePattern } from './glob.js';
import { overridesSchema } from './overrides.js';
import { requirementSchema } from './requirement.js';
import { parseUriPattern } from './uri-pattern.js';

/** An empty section, as YAML reads a heading whose entries are all commented out. */
const section = <T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodNullable<T>> =>
  schema.nullable().optional();

const someOf = <T extends z.ZodType>(item: T): z.ZodArray<T> =>
  z
    .array(item, 'must be a list, such as [a, b]')
    .min(1, 'must not be empty; list what the rule selects, or leave it out');

const MAX_RULES = 2000;
const rules = <T extends z.ZodType>(item: T): z.ZodArray<T> =>
  z
    .array(item, 'must be a list of rules')
    .max(MAX_RULES, `is over the limit of ${MAX_RULES} rules`);

const toolPattern = parsedText(
  (text) => (/[?[\]{}]/.test(text) ? undefined : parseNamePattern(text)),
  'must be server/tool, or * for every tool; the only wildcard is *',
);

const condition = z
  .string('must be a CEL expression, written as text')
  .transform((text, context) => {
    try {
      return compileCondition(text);
    } catch (error) {
      const cause =
        error instanceof RangeError ? 'it is nested too deeply' : (error as Error).message;
      context.addIssue({ code: 'custom', message: `is not a valid condition: ${clip(cause)}` });
      return z.NEVER;
    }
  });

const rule = z.strictObject({
  name: z
    .string()
    .regex(/^[^\p{Cc}\p{Cs}]{1,100}$/u, 'must be 1 to 100 printable characters')
    .optional(),
  roles: someOf(z.string().min(1).max(200, 'is over the limit of 200 characters')).optional(),
  tools: someOf(toolPattern).optional(),
  annotations: annotationsSchema.partial().optional(),
  when: condition.optional(),
  resources: someOf(
    parsedText(
      parseUriPattern,
      'must be server/uri, such as docs/file:///public/*, or * for every resource',
    ),
  ).optional(),
  prompts: someOf(
    parsedText(parseNamePattern, 'must be server/prompt, or * for every prompt'),
  ).optional(),
});

const mode = z.enum(['enforce', 'observe'], 'must be enforce or observe').optional();
const restriction = rule.extend({ mode });
const requirement = restriction.extend({ arguments: requirementSchema });

const MAX_QUORUM = 10;
const approvalTerms = z.strictObject({
  quorum: z
    .int('must be a whole number')
    .min(1, 'must be at least 1')
    .max(MAX_QUORUM, `must be at most ${MAX_QUORUM}`)
    .optional(),
  approvers: z
    .strictObject({
      groups: someOf(
        z.string().regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, 'must be 1 to 200 printable characters'),
      ).optional(),
      login: z.literal('oidc', 'must be oidc, or be left out').optional(),
    })
    .optional(),
  expires: durationSchema
    .refine((ms) => ms >= 1000 && ms <= 30 * 86_400_000, 'must be from a second to 30 days')
    .optional(),
  hold: durationSchema.refine((ms) => ms <= 600_000, 'must be at most 10 minutes').optional(),
});
const approval = restriction.extend(approvalTerms.shape);

const label = z
  .string()
  .regex(/^[\w.-]{1,64}$/, 'must be up to 64 letters, digits, dots, hyphens and underscores');

const flow = approval
  .extend({
    after: z
      .strictObject({ tools: someOf(toolPattern).optional(), labels: someOf(label).optional() })
      .refine(({ tools, labels }) => tools ?? labels, 'must have tools or labels')
      .optional(),
    requires: z.strictObject({ tools: someOf(toolPattern) }).optional(),
    within: durationSchema.refine((ms) => ms > 0, 'must be longer than nothing').optional(),
    effect: z.enum(['deny', 'approve'], 'must be deny or approve').optional(),
  })
  .refine(
    (flow) =>
      flow.effect === 'approve' || !Object.keys(approvalTerms.shape).some((field) => field in flow),
    'must have effect: approve, since it says how to approve',
  )
  .refine(({ after, requires }) => !after !== !requires, 'must have either after or requires');

const threshold = z.int('must be a whole number').min(1, 'must be at least 1').optional();

const inspection = z
  .strictObject({
    alertAt: threshold,
    blockAt: threshold,
    secrets: z.enum(['redact', 'withhold'], 'must be redact or withhold').optional(),
    mode,
    observe: someOf(toolPattern).optional(),
    unmasked: someOf(toolPattern).optional(),
  })
  .refine(({ alertAt = 0, blockAt = DEFAULT_THRESHOLDS.blockAt }) => alertAt <= blockAt, {
    path: ['alertAt'],
    message: 'must not be above blockAt',
  });

const toolLimits = z.record(z.string(), rateSchema).transform((rates, context) =>
  Object.entries(rates).flatMap(([text, rate]) => {
    const { data: pattern, error } = toolPattern.safeParse(text);
    if (pattern) return [{ pattern, rate }];
    context.addIssue({ code: 'custom', path: [text], message: error?.issues[0]?.message });
    return [];
  }),
);

const MAX_TESTS = 1000;
const test = exampleSchema
  .extend({
    name: rule.shape.name,
    expect: z.enum(['allow', 'deny', 'hold'], 'must be allow, deny or hold'),
    code: z.string().max(100).optional(),
    rule: z.string().max(100).optional(),
  })
  .refine(subjectIn, ONE_SUBJECT);

export const policySchema = z.strictObject(
  {
    $schema: z.string().optional().describe('For editors; it has no effect'),
    version: z
      .literal(1, 'must be the number 1, without quotes: the only version of the policy format')
      .optional(),
    mode,
    allow: section(rules(rule)),
    deny: section(rules(restriction)),
    limits: section(
      z.strictObject({
        perCaller: rateSchema.optional(),
        perTool: rateSchema.optional(),
        tools: section(toolLimits),
        overrides: section(overridesSchema),
      }),
    ),
    require: section(rules(requirement)),
    approve: section(rules(approval)),
    labels: section(z.record(label, someOf(toolPattern))),
    flows: section(rules(flow)),
    inspect: section(inspection),
    tests: section(
      z
        .array(test, 'must be a list of tests')
        .max(MAX_TESTS, `is over the limit of ${MAX_TESTS} tests`),
    ),
  },
  'must be a mapping with sections such as allow, deny and limits',
);

export type PolicyDocument = z.output<typeof policySchema>;
export type RequireDocument = z.output<typeof requirement>;
export type ApproveDocument = z.output<typeof approval>;
export type FlowDocument = z.output<typeof flow>;
export type TestDocument = z.output<typeof test>;
export type RuleDocument = z.output<typeof rule>;
