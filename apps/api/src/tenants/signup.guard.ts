import { Inject, Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import type { Request } from 'express';
import type { Config } from '#libs/platform/config';
import { CONFIG } from '#libs/nest';
import { requireOperator } from '../access/operator-token.js';

@Injectable()
export class SignUpGuard implements CanActivate {
  constructor(@Inject(CONFIG) private readonly config: Config) {}

  canActivate(context: ExecutionContext): boolean {
    if (this.config.signup !== 'open')
      requireOperator(context.switchToHttp().getRequest<Request>(), this.config, 'Sign-up');
    return true;
  }
}
