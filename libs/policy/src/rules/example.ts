import { z } from 'zod';
import { isObject, type JsonObject } from '#libs/base/json';
import { parsedText } from '#libs/base/units';
import type { SubjectKind, ToolName } from './model.js';
import { parseToolName } from './overrides.js';

/** Unlike a zod record, it keeps every key. */
const mapping = z.custom<JsonObject>(isObject, 'must be a mapping').meta({ type: 'object' });

const named = (what: string): z.ZodType<ToolName, string> =>
  parsedText(parseToolName, `must be server/${what}`);

/** A call that is described and not made: a test, or a question for `explain`. */
export const exampleSchema = z.strictObject({
  roles: z
    .array(z.string().min(1), 'must be a list, such as [a, b]')
    .max(100)
    .optional()
    .describe("The caller's roles."),
  email: z.string().max(254).optional().describe("The caller's email address."),
  claims: mapping.optional().describe("The claims of the caller's token."),
  tool: named('tool').optional().describe('The tool that is called, as server/tool.'),
  prompt: named('prompt').optional().describe('Or a prompt, as server/prompt.'),
  resource: named('uri').optional().describe('Or a resource, as server/uri.'),
  arguments: mapping.optional().describe("The arguments, which must fit the tool's schema."),
  after: z
    .array(named('tool'), 'must be a list, such as [a, b]')
    .max(100)
    .optional()
    .describe('Tools that the caller has just called with success, for flow rules.'),
  at: z.iso
    .datetime({ offset: true, error: 'must be a time such as 2026-03-04T09:30:00Z' })
    .optional()
    .describe('The time that conditions see, such as 2026-03-04T09:30:00Z; by default now.'),
});

export type Example = z.output<typeof exampleSchema>;

export const ONE_SUBJECT = 'must have exactly one of tool, prompt and resource';

export function subjectIn(example: Example): (ToolName & { kind: SubjectKind }) | undefined {
  const [subject, another] = (['tool', 'prompt', 'resource'] as const).flatMap((kind) =>
    example[kind] ? [{ kind, ...example[kind] }] : [],
  );
  return another ? undefined : subject;
}
