import {
  Injectable,
  SetMetadata,
  type CallHandler,
  type ExecutionContext,
  type NestInterceptor,
} from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Request } from 'express';
import readBody from 'raw-body';
import type { Observable } from 'rxjs';
import { LIMITS } from '#libs/platform/config';
import { decodeUtf8, parseStrict } from '#libs/base/json';
import { describeSize } from '#libs/base/units';
import { Problem } from './problem.js';

const TEXT_BODY = Symbol('text body');
const BODY_LIMIT = Symbol('body limit');

/** The route takes a larger body than the others. */
export const BodyLimit = (bytes: number): MethodDecorator => SetMetadata(BODY_LIMIT, bytes);

/** The route takes its body as text, and not as JSON. */
export const TextBody = (): MethodDecorator => SetMetadata(TEXT_BODY, true);

/** Reads a body whatever its Content-Type, since `curl -d` calls everything a form. */
@Injectable()
export class BodyReader implements NestInterceptor {
  constructor(private readonly reflector: Reflector) {}

  async intercept(context: ExecutionContext, next: CallHandler): Promise<Observable<unknown>> {
    const request = context.switchToHttp().getRequest<Request>();
    const limit =
      this.reflector.get<number | undefined>(BODY_LIMIT, context.getHandler()) ??
      LIMITS.apiBodyBytes;
    const options = { limit, length: request.headers['content-length'] };
    const bytes = await readBody(request, options).catch((error: readBody.RawBodyError) => {
      request.resume();
      throw error.type === 'entity.too.large'
        ? new Problem('body_too_large', `The body is over the limit of ${describeSize(limit)}.`)
        : new Problem('invalid_request', 'The body did not arrive whole.');
    });
    const text = decodeUtf8(bytes);
    const asText = this.reflector.get<boolean>(TEXT_BODY, context.getHandler());
    request.body = asText ? text : parseStrict(text.trim() || '{}', LIMITS.jsonDepth);
    return next.handle();
  }
}
