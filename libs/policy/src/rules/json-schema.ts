import { z } from 'zod';
import { argumentsSchema } from '#libs/policy/constraints';
import type { JsonObject } from '#libs/base/json';
import { requirementSchema } from './requirement.js';
import { policySchema } from './schema.js';

function describe(schema: z.ZodType): JsonObject {
  return z.toJSONSchema(schema, {
    target: 'draft-7',
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      // It takes anything in, and only then checks it as a mapping.
      if (zodSchema === requirementSchema)
        Object.assign(jsonSchema, describe(argumentsSchema.in.out), { $schema: undefined });
      // Editors do not agree on whether a pattern knows Unicode properties.
      if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
    },
  });
}

/** For editors. It knows the fields and their types; only a save checks what the values say. */
export const policyJsonSchema = (): JsonObject => ({
  title: 'Gatehouse policy',
  ...describe(policySchema),
});
