import { applyDecorators, HttpCode, type INestApplication } from '@nestjs/common';
import {
  ApiOperation,
  ApiResponse,
  DocumentBuilder,
  SwaggerModule,
  type OpenAPIObject,
} from '@nestjs/swagger';
import { z } from 'zod';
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
  const components = { ...base.components, schemas: { Problem } } as OpenAPIObject['components'];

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
