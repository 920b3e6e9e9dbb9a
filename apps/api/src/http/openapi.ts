import { applyDecorators, HttpCode, type INestApplication } from '@nestjs/common';
import {
  ApiOperation,
  ApiResponse,
  DocumentBuilder,
  SwaggerModule,
  type OpenAPIObject,
} from '@nestjs/swagger';
import { z } from 'zod';
import { EVENT_TYPES, wordsOf } from '#libs/contracts/event-types';
import { EVENTS, SHARED_PARTS } from '#libs/contracts/events';
import { VERSION } from '#libs/platform/config';
import { problemSchema } from './problem.js';

/** A route's summary, and its answer when all goes well. */
export function Answers(
  status: number,
  schema: z.ZodType | undefined,
  summary: string,
): MethodDecorator {
  const problem = {
    'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } },
  };
  return applyDecorators(
    HttpCode(status),
    ApiOperation({ summary }),
    ApiResponse({ status, description: 'Success', standardSchema: schema }),
    ApiResponse({ status: 'default', description: 'A problem document', content: problem }),
  );
}

/** The detail of each audit event, under the name of its type. */
function eventSchemas(): Record<string, object> {
  const registry = z.registry<{ id: string }>();
  const named = { EventType: z.enum(EVENT_TYPES), ...SHARED_PARTS };
  for (const [id, schema] of Object.entries(named)) registry.add(schema, { id });
  for (const id of EVENT_TYPES) {
    const { detail, outcomes } = EVENTS[id];
    const description = `${wordsOf(id).description}. Outcomes: ${outcomes.join(', ')}.`;
    registry.add(detail.describe(description), { id });
  }
  const uri = (id: string): string => `#/components/schemas/${id}`;
  const { schemas } = z.toJSONSchema(registry, { target: 'openapi-3.0', io: 'input', uri });
  // OpenAPI 3.0 has no such keyword.
  for (const schema of Object.values(schemas)) delete schema.$id;
  return schemas;
}

export function serveOpenApi(app: INestApplication): void {
  const base = new DocumentBuilder()
    .setTitle('Gatehouse')
    .setDescription(
      'The control plane of Gatehouse, a security gateway for the Model Context Protocol.',
    )
    .setVersion(VERSION)
    .setLicense('Apache-2.0', 'https://www.apache.org/licenses/LICENSE-2.0')
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'API key' })
    .build();
  const Problem = z.toJSONSchema(problemSchema, { target: 'openapi-3.0' });
  const schemas = { Problem, ...eventSchemas() };
  const components = { ...base.components, schemas } as OpenAPIObject['components'];

  SwaggerModule.setup(
    'docs',
    app,
    () => SwaggerModule.createDocument(app, { ...base, components }),
    {
      jsonDocumentUrl: 'openapi.json',
      raw: ['json'],
      customSiteTitle: 'Gatehouse API',
      swaggerOptions: { validatorUrl: null },
    },
  );
}
