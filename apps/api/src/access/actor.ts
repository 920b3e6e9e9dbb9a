import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import type { Request } from 'express';
import type { MemberRole } from '#libs/database';

export interface ActorToken {
  readonly issuerId: string;
  /** The issuer's, when the token was verified. */
  readonly revision: number;
  readonly issuer: string;
  readonly subject: string;
  /** When it stops being accepted, in milliseconds since 1970. */
  readonly until: number;
}

/** The member behind a request. */
export interface Actor {
  readonly tenantId: string;
  readonly slug: string;
  readonly id: string;
  readonly email: string;
  readonly role: MemberRole;
  /** It came with a key, a token, or the cookie of a company login. */
  readonly loginId?: string;
  readonly keyId?: string;
  readonly token?: ActorToken;
  readonly address: string;
}

export type AuthenticatedRequest = Request & { actor?: Actor };

export const CurrentActor = createParamDecorator(
  (_data: unknown, context: ExecutionContext) =>
    context.switchToHttp().getRequest<AuthenticatedRequest>().actor,
);
