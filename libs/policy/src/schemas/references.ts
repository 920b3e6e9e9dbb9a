import { unescape } from 'node:querystring';
import { clip, isObject, type JsonObject } from '#libs/base/json';
import type { Draft } from './dialects.js';
import { canonical } from './equality.js';

/** The whole schema, or a part of it with an `$id`. */
interface Resource {
  readonly uri: string;
  readonly schema: unknown;
  /** A name that two schemas have names neither. */
  readonly anchors: Map<string, unknown>;
}

const MAX_URI_LENGTH = 2048;
const HOLDS_DATA = /^(const|enum|default|examples?)$/;
const HOLDS_NAMES =
  /^(properties|patternProperties|\$defs|definitions|dependentSchemas|dependencies)$/;

/** For people to read, so a long one is cut. */
export const pointerTo = (parent: string, key: string | number): string =>
  clip(`${parent}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`);

function split(reference: string): { address: string; fragment: string } {
  const [address = '', ...rest] = reference.split('#');
  return { address, fragment: unescape(rest.join('#')) };
}

function absolute(address: string, base: string): string | undefined {
  const uri = URL.parse(address, base)?.href;
  return uri && uri.length <= MAX_URI_LENGTH ? uri : undefined;
}

function follow(schema: unknown, pointer: string): unknown {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce(
      (value, key) =>
        typeof value === 'object' && value !== null && Object.hasOwn(value, key)
          ? (value as JsonObject)[key]
          : undefined,
      schema,
    );
}

function register<T>(
  names: Map<string, T | undefined>,
  name: string,
  value: T,
  schemaOf: (value: T) => unknown,
): void {
  const other = names.get(name);
  if (!names.has(name)) names.set(name, value);
  // Generators write a shared definition out in full, with its `$id`, wherever it is used.
  else if (other && canonical(schemaOf(other)) !== canonical(schemaOf(value)))
    names.set(name, undefined);
}

/** Finds what a `$ref` names within one schema. Ajv would reject the whole schema for one bad name. */
export class References {
  private readonly resources = new Map<string, Resource | undefined>();
  private readonly places = new Map<unknown, { resource: Resource; pointer: string }>();
  private hasEmbedded = false;

  constructor(
    private readonly root: unknown,
    private readonly draft: Draft,
  ) {
    this.index(root, '', { uri: 'schema:/', schema: root, anchors: new Map() });
  }

  /** Where a schema stands in the whole. */
  pointerOf(schema: unknown): string | undefined {
    return this.places.get(schema)?.pointer;
  }

  /** Undefined if it names nothing here, or more than one thing. */
  resolve(holder: JsonObject, keyword = '$ref'): unknown {
    const reference = holder[keyword];
    const own = this.places.get(holder)?.resource;
    if (typeof reference !== 'string' || !own) return undefined;
    // Within a single resource, a dynamic reference is a plain one.
    if (keyword !== '$ref' && this.hasEmbedded) return undefined;
    const { address, fragment } = split(reference);
    const uri = address ? absolute(address, own.uri) : own.uri;
    const resource = uri === own.uri ? own : this.resources.get(uri ?? '');
    if (fragment === '' || fragment === '/') return resource?.schema;
    return fragment.startsWith('/')
      ? follow(resource?.schema, fragment)
      : resource?.anchors.get(fragment);
  }

  private index(value: unknown, pointer: string, around: Resource, holdsNames = false): void {
    if (typeof value !== 'object' || value === null) return;
    const isSchema = isObject(value) && !holdsNames;
    const resource = isSchema ? this.identify(value, around) : around;
    this.places.set(value, { resource, pointer });
    for (const [key, child] of Object.entries(value)) {
      if (isSchema && HOLDS_DATA.test(key)) continue;
      this.index(child, pointerTo(pointer, key), resource, isSchema && HOLDS_NAMES.test(key));
    }
  }

  private identify(schema: JsonObject, around: Resource): Resource {
    const id = this.draft <= 4 ? schema.id : schema.$id;
    const { address, fragment } = split(typeof id === 'string' ? id : '');
    const uri = address && absolute(address, around.uri);
    const resource = uri ? { uri, schema, anchors: new Map<string, unknown>() } : around;
    if (uri) register(this.resources, uri, resource, (named) => named.schema);
    if (uri && schema !== this.root) this.hasEmbedded = true;
    for (const name of new Set([fragment, schema.$anchor, schema.$dynamicAnchor]))
      if (name && typeof name === 'string')
        register(resource.anchors, name, schema, (named) => named);
    return resource;
  }
}
