import { z } from 'zod';
import { EVENT_TYPES, wordsOf } from '#libs/contracts/event-types';
import { EVENTS } from '#libs/contracts/events';
import { code, section, table } from './markdown.js';

/** Several types have each of these details, which get a table of their own. */
const SHARED = new Map<z.ZodObject, string>([
  [EVENTS['tool.call'].detail, 'Calls'],
  [EVENTS['tool.result'].detail, 'Results'],
  [EVENTS['auth.failed'].detail, 'Rejections'],
]);

const fieldsOf = ({ shape }: z.ZodObject): [name: string, schema: z.ZodType][] =>
  Object.entries<z.ZodType>(shape).map(([name, schema]) => [
    code(schema instanceof z.ZodOptional ? `${name}?` : name),
    schema,
  ]);

const namesIn = (object: z.ZodObject): string =>
  fieldsOf(object)
    .map(([name]) => name)
    .join(', ');

function typeOf(schema: z.core.$ZodType): string {
  if (schema instanceof z.ZodOptional) return typeOf(schema.unwrap());
  if (schema instanceof z.ZodNullable) return `${typeOf(schema.unwrap())} or null`;
  if (schema instanceof z.ZodArray) return `list of ${typeOf(schema.element)}`;
  if (schema instanceof z.ZodObject) return `{${namesIn(schema)}}`;
  return schema instanceof z.ZodUnknown ? 'any JSON' : schema._zod.def.type;
}

const meaningOf = (schema: z.ZodType): string =>
  schema.description ??
  (schema instanceof z.ZodOptional ? meaningOf(schema.unwrap() as z.ZodType) : '');

export function eventTables(): string[] {
  const types = EVENT_TYPES.map((type) => {
    const { outcomes, detail } = EVENTS[type];
    const title = SHARED.get(detail);
    const fields = title ? `See [${title}](#${title.toLowerCase()})` : namesIn(detail);
    return [code(type), wordsOf(type).description, outcomes.map(code).join(', '), fields];
  });
  const details = [...SHARED].map(([detail, title]) => {
    const rows = fieldsOf(detail).map(([name, field]) => [name, typeOf(field), meaningOf(field)]);
    return section(title, table(['Field', 'Type', 'Notes'], rows));
  });
  return [section('Types', table(['Type', 'When', 'Outcomes', 'Fields'], types)), ...details];
}
