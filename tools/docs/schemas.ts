import { PROBLEMS, REFUSALS, REJECTIONS } from '#libs/contracts/codes';
import { policyJsonSchema } from '#libs/policy';
import { code, section, table } from './markdown.js';

interface JsonSchema {
  description?: string;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  required?: string[];
  items?: JsonSchema;
  anyOf?: JsonSchema[];
}

/** Every field at any depth, as its path and meaning. */
function fieldsOf(schema: JsonSchema, prefix = ''): [path: string, meaning: string][] {
  const inner = schema.anyOf?.[0] ?? schema.items;
  if (inner) return fieldsOf(inner, prefix);
  if (typeof schema.additionalProperties === 'object')
    return fieldsOf(schema.additionalProperties, `${prefix}KEY.`);
  return Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
    if (!field.description)
      throw new Error(`${prefix}${name} needs .describe(), for the reference`);
    const required = schema.required?.includes(name) ? ' Required.' : '';
    return [
      [code(prefix + name), field.description + required],
      ...fieldsOf(field, `${prefix}${name}.`),
    ];
  });
}

/** A field that several sections share is listed under the first. */
export function policyTables(): string[] {
  const sections = Object.entries((policyJsonSchema() as JsonSchema).properties ?? {});
  const listedIn = new Map<string, string>();
  return sections.map(([name, schema]) => {
    const fields = fieldsOf(schema);
    const earlier = new Set(fields.flatMap((field) => listedIn.get(field.join()) ?? []));
    const own = fields.filter((field) => !listedIn.has(field.join()));
    for (const field of own) listedIn.set(field.join(), `[${code(name)}](#${name})`);
    const shared = new Intl.ListFormat('en-GB').format(earlier);
    return section(
      name,
      schema.description ?? '',
      shared && `A rule also takes the fields of ${shared}.`,
      own.length > 0 ? table(['Field', 'Meaning'], own) : '',
    );
  });
}

type Codes = Record<string, { status?: number; label?: string; meaning: string }>;

function codeTable(codes: Codes, columns: Record<string, 'status' | 'label' | 'meaning'>): string {
  const rows = Object.entries(codes).map(([name, entry]) => [
    code(name),
    ...Object.values(columns).map((field) => String(entry[field])),
  ]);
  return table(['Code', ...Object.keys(columns)], rows);
}

export const codeTables = (): string[] => [
  section('Refused calls', codeTable(REFUSALS, { 'In short': 'label', Meaning: 'meaning' })),
  section(
    'Rejected requests',
    codeTable(REJECTIONS, { Status: 'status', 'In short': 'label', Meaning: 'meaning' }),
  ),
  section('API errors', codeTable(PROBLEMS, { Status: 'status', Meaning: 'meaning' })),
];
