import { Injectable, type ExecutionContext } from '@nestjs/common';
import { AuthGuard } from '@nestjs/passport';
import { DatabaseUnavailable } from '#libs/database';
import { ProviderFailure, TokenRefused } from '#libs/auth/identity';
import { Problem } from '../http/problem.js';
import { MEMBER_TOKEN, type TokenHolder } from './member-token.strategy.js';

/** Runs the strategy for AccessGuard, which decides what the member may do. */
@Injectable()
export class MemberTokenGuard extends AuthGuard(MEMBER_TOKEN) {
  constructor() {
    super();
  }

  async holderOf(context: ExecutionContext): Promise<TokenHolder | TokenRefused> {
    try {
      await this.canActivate(context);
      return context.switchToHttp().getRequest<{ user: TokenHolder }>().user;
    } catch (error) {
      if (error instanceof TokenRefused) return error;
      if (!(error instanceof ProviderFailure)) throw error;
      throw new Problem(
        'keys_unavailable',
        "The keys of the token's issuer cannot be fetched. Try again shortly.",
      );
    }
  }

  /** passport-jwt gives the resolver's errors as `info`, just like a bad signature. */
  override handleRequest<Holder>(error: Error | null, holder: Holder, info: unknown): Holder {
    if (error) throw error;
    if (holder) return holder;
    const ours =
      info instanceof TokenRefused ||
      info instanceof ProviderFailure ||
      info instanceof DatabaseUnavailable;
    throw ours ? info : new TokenRefused('token_signature_invalid');
  }
}
