import { z } from 'zod';
import { SCIM_LIMITS } from '#libs/auth/logins';
import { isObject } from '#libs/base/json';
import { resolve, type ResourceType } from './schemas.js';
import type { Resource } from './values.js';

const integer = z
  .string()
  .regex(/^-?\d{1,15}$/, 'must be a whole number')
  .transform(Number);

/** Other parameters are ignored, such as the flag that Entra ID may have in its URL. */
export const ScimQuery = z.object({
  filter: z.string().optional(),
  startIndex: integer.transform((index) => Math.max(index, 1)).default(1),
  count: integer
    .transform((count) => Math.min(Math.max(count, 0), SCIM_LIMITS.pageSize))
    .default(100),
  attributes: z.string().optional(),
  excludedAttributes: z.string().optional(),
});
export type ScimQuery = z.infer<typeof ScimQuery>;

export const listResponse = (
  Resources: readonly object[],
  totalResults = Resources.length,
  startIndex = 1,
): Resource => ({
  schemas: ['urn:ietf:params:scim:api:messages:2.0:ListResponse'],
  totalResults,
  startIndex,
  itemsPerPage: Resources.length,
  Resources,
});

type Paths = readonly (readonly string[])[];

/** Keeps only what the paths name, or else everything but that. */
function select(value: unknown, paths: Paths, keepsNamed: boolean): unknown {
  if (paths.length === 0) return keepsNamed ? undefined : value;
  if (paths.some((path) => path.length === 0)) return keepsNamed ? value : undefined;
  if (Array.isArray(value)) return value.map((item) => select(item, paths, keepsNamed));
  return Object.fromEntries(
    Object.entries(isObject(value) ? value : {}).flatMap(([name, field]) => {
      const below = paths.filter(([first]) => first === name).map((path) => path.slice(1));
      const kept = select(field, below, keepsNamed);
      return kept === undefined ? [] : [[name, kept]];
    }),
  );
}

/** The attributes that a request asks for. */
export class Projection {
  private readonly paths: Paths;
  private readonly keepsNamed: boolean;

  constructor(type: ResourceType, { attributes = '', excludedAttributes = '' }: ScimQuery) {
    this.keepsNamed = attributes !== '';
    const names = new Set((attributes || excludedAttributes).toLowerCase().split(/\s*,\s*/));
    this.paths = [...names]
      .map((path) => resolve(type, path)?.map(({ name }) => name))
      .filter((path) => path !== undefined);
  }

  includes(attribute: string): boolean {
    const named = this.paths.filter(([first]) => first === attribute);
    return this.keepsNamed ? named.length > 0 : named.every((path) => path.length > 1);
  }

  of(resource: Resource): Resource {
    const { schemas, id } = resource;
    return { schemas, id, ...(select(resource, this.paths, this.keepsNamed) as Resource) };
  }
}
