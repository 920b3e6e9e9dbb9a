import { rawElements, RawObject } from '#libs/base/json';
import { clientCompiles } from './client-compiles.js';

/**
 * A tool's schema in the outline that MCP prescribes: an object, whose properties are objects and
 * whose `required` lists names. The official clients reject a whole list for one that is otherwise.
 * A schema that has that outline keeps its text.
 */
export function listableSchema(text: string | undefined): string {
  const schema = RawObject.of(text);
  const changes: Record<string, string | RawObject | undefined> = {};
  if (schema.get('type') !== '"object"') changes.type = '"object"';

  const properties = schema.object('properties');
  const others = properties.keys().filter((name) => !properties.get(name)?.startsWith('{'));
  if (others.length > 0 || schema.get('properties')?.startsWith('{') === false) {
    const asObject = (name: string): string =>
      properties.get(name) === 'false' ? '{"not":{}}' : '{}';
    changes.properties = properties.with(
      Object.fromEntries(others.map((name) => [name, asObject(name)])),
    );
  }

  const required = rawElements(schema.get('required'));
  const names = required.filter((name) => name.startsWith('"'));
  if (names.length < required.length || schema.get('required')?.startsWith('[') === false)
    changes.required = `[${names.join()}]`;

  return text && Object.keys(changes).length === 0 ? text : schema.with(changes).toString();
}

/** SDK 1 compiles every output schema of a list, and rejects the list if one fails. A tool works without one. */
export function listableOutputSchema(text: string | undefined): string | undefined {
  const describesObject = RawObject.of(text).get('type') === '"object"';
  const listed = describesObject ? listableSchema(text) : text;
  return listed && clientCompiles(JSON.parse(listed)) ? listed : undefined;
}
