import { timingSafeEqual } from 'node:crypto';
import type { Request } from 'express';
import type { Config } from '#libs/platform/config';
import { bearerToken, hashApiKey } from '#libs/auth/identity';
import { Problem } from '../http/problem.js';

/** `what` begins the refusal's sentence. Without a token in the configuration, nobody passes. */
export function requireOperator(request: Request, { operatorToken }: Config, what: string): void {
  if (!operatorToken)
    throw new Problem(
      'unauthenticated',
      `${what} is closed until the operator sets GATEHOUSE_OPERATOR_TOKEN.`,
    );
  const given = bearerToken(request.headers.authorization) ?? '';
  if (!timingSafeEqual(hashApiKey(given), hashApiKey(operatorToken)))
    throw new Problem(
      'unauthenticated',
      `${what} needs the operator's token as Authorization: Bearer.`,
    );
}
