import { mkdir, readFile, writeFile } from 'node:fs/promises';

const FOLDER = 'libs/api-client/src/generated';

/** The console and the command line take their types, and who may use which route, from the OpenAPI document. */
export async function writeClientTypes() {
  const { default: openApiTypes, astToString } = await import('openapi-typescript');
  const document = JSON.parse(await readFile('docs/openapi.json', 'utf8'));
  const roles = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [
      `${method.toUpperCase()} ${path.replace('/v1/tenants/{slug}', '') || '/'}`,
      operation['x-roles'],
    ]),
  );
  await mkdir(FOLDER, { recursive: true });
  await writeFile(
    `${FOLDER}/roles.ts`,
    `export const ROLES_OF: Record<string, readonly string[] | undefined> = ${JSON.stringify(Object.fromEntries(roles))};\n`,
  );
  const { default: ts } = await import('typescript');
  const types = await openApiTypes(document, {
    defaultNonNullable: false,
    // The document gives each type of event apart, and a reader of the whole log needs them as one.
    inject: "import type { EventView } from '#libs/contracts/events';",
    transform: ({ title, nullable }) =>
      title === 'Event'
        ? ts.factory.createTypeReferenceNode(nullable ? 'EventView | null' : 'EventView')
        : undefined,
  });
  await writeFile(`${FOLDER}/paths.ts`, astToString(types));
}
