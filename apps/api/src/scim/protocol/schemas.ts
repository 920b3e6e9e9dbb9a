import SCIMMY from 'scimmy';

/** An attribute's definition, as in section 7 of RFC 7643. */
export interface Attribute {
  readonly name: string;
  readonly type: string;
  readonly multiValued?: boolean;
  readonly caseExact?: boolean;
  readonly mutability?: string;
  readonly subAttributes?: readonly Attribute[];
}

export interface Schema {
  readonly id: string;
  readonly attributes: readonly Attribute[];
}

/** The root of a resource. An extension is a complex attribute of it, named by its URN. */
export interface ResourceType extends Attribute {
  readonly schema: Schema;
  readonly extension?: Schema;
}

/** RFC 7643's definitions come from SCIMMY. Its filters and PATCH refuse forms that Entra ID sends. */
function schemaOf(definition: SCIMMY.Types.SchemaDefinition): Schema {
  const schema = JSON.parse(JSON.stringify(definition.describe())) as Schema;
  return { ...schema, attributes: schema.attributes.filter(({ name }) => name !== 'password') };
}

const COMMON: readonly Attribute[] = [
  { name: 'schemas', type: 'reference', multiValued: true, mutability: 'readOnly' },
  { name: 'id', type: 'string', caseExact: true, mutability: 'readOnly' },
  { name: 'externalId', type: 'string', caseExact: true },
  {
    name: 'meta',
    type: 'complex',
    mutability: 'readOnly',
    subAttributes: [
      { name: 'resourceType', type: 'string' },
      { name: 'location', type: 'reference' },
      { name: 'created', type: 'dateTime' },
      { name: 'lastModified', type: 'dateTime' },
    ],
  },
];

function resourceType(name: string, schema: Schema, extension?: Schema): ResourceType {
  const extended = extension
    ? [{ name: extension.id, type: 'complex', subAttributes: extension.attributes }]
    : [];
  const subAttributes = [...COMMON, ...schema.attributes, ...extended];
  return { name, type: 'complex', subAttributes, schema, extension };
}

const { User, EnterpriseUser, Group } = SCIMMY.Schemas;

export const USER = resourceType(
  'User',
  schemaOf(User.definition),
  schemaOf(EnterpriseUser.definition),
);
export const GROUP = resourceType('Group', schemaOf(Group.definition));

export function childOf({ subAttributes }: Attribute, name: string): Attribute | undefined {
  const wanted = name.toLowerCase();
  return subAttributes?.find((child) => child.name.toLowerCase() === wanted);
}

/** The attributes along a path such as `name.givenName`, which may begin with its schema's URN. */
export function resolve(
  root: Attribute & Partial<ResourceType>,
  path: string,
): Attribute[] | undefined {
  const extension = root.extension && childOf(root, root.extension.id);
  if (extension && childOf(root, path) === extension) return [extension];
  const colon = path.lastIndexOf(':');
  const urn = path.slice(0, Math.max(colon, 0)).toLowerCase();
  const names = path.slice(colon + 1).split('.');
  const own = !urn || urn === root.schema?.id.toLowerCase() ? walk(root, names) : undefined;
  if (own || !extension || (urn && urn !== extension.name.toLowerCase())) return own;
  // Entra ID names `manager` without its URN too.
  const extended = walk(extension, names);
  return extended && [extension, ...extended];
}

function walk(parent: Attribute, [name, ...rest]: readonly string[]): Attribute[] | undefined {
  if (name === undefined) return [];
  const child = childOf(parent, name);
  const below = child && walk(child, rest);
  return below && [child, ...below];
}
