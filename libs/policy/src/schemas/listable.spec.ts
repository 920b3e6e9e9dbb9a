import { jest } from '@jest/globals';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import fc from 'fast-check';
import { z } from 'zod';
import { fuzz } from '../../../../test/support/fuzz.js';
import { listableOutputSchema } from './index.js';

it.each(['draft-7', 'draft-2020-12'])('a sound output schema of %s keeps its text', (target) => {
  const Node = z.object({
    id: z.uuid(),
    owner: z.email().nullable(),
    span: z.tuple([z.int().positive(), z.iso.datetime()]),
    labels: z.record(z.string(), z.union([z.enum(['a', 'b']), z.number()])),
    get children() {
      return z.array(Node);
    },
  });
  const text = JSON.stringify(z.toJSONSchema(z.object({ root: Node }), { target }), null, 1);
  expect(listableOutputSchema(text)).toBe(text);
});

it('SDK 1 compiles every output schema that is listed', () => {
  const keyword = fc.constantFrom(
    ...`type nullable enum const required pattern format formatMinimum uniqueItems items $ref $id id
      additionalItems properties patternProperties additionalProperties dependencies allOf oneOf not
      if then contains minimum exclusiveMinimum maxLength multipleOf $anchor $async $schema $defs
      $comment default discriminator x-note`.split(/\s+/),
  );
  const scalar = fc.constantFrom(
    ...[null, true, false, 0, 2, '', 'string', 'null', 'int', 'date', '\\_', 'urn:a', 'toString'],
    ...['#', '#/', '#a', '#/%', '#/gone', '#/properties', '#/properties/a', '#/properties/a/not'],
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 2 }),
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      tie('schema'),
      fc.array(tie('value'), { maxLength: 2 }),
    ),
  }));
  // As in a client, one validator takes the schemas of all tools.
  const client = new AjvJsonSchemaValidator();
  const counts = { listed: 0, omitted: 0 };
  const warn = jest.spyOn(console, 'warn').mockImplementation(() => {});
  fc.assert(
    fc.property(schema, fc.boolean(), (a, isRoot) => {
      const whole = { ...(isRoot ? a : { properties: { a } }), type: 'object' };
      const listed = listableOutputSchema(JSON.stringify(whole));
      counts[listed ? 'listed' : 'omitted']++;
      if (listed) client.getValidator(JSON.parse(listed));
    }),
    fuzz(2000),
  );
  warn.mockRestore();
  expect(Math.min(counts.listed, counts.omitted)).toBeGreaterThan(200);
});
