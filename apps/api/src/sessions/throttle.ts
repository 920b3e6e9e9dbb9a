import { Inject, Injectable } from '@nestjs/common';
import type { Request } from 'express';
import type { LoginTenant } from '#libs/auth/logins';
import type { SharedState } from '#libs/platform/state';
import { rateSchema } from '#libs/base/units';
import { STATE } from '#libs/nest';
import { Problem } from '../http/problem.js';
import { remoteAddressOf } from '../http/remote-address.js';

/** For the whole tenant, and then for one address, which must not be able to use that up. */
const RATES = {
  registrations: ['600/h', '30/min', '200/h'],
  'sign-ins': ['3000/min', '300/min'],
  'token requests': ['30000/min', '3000/min'],
} as const;

/** Bounds what strangers can make Gatehouse store or fetch. */
@Injectable()
export class Throttle {
  constructor(@Inject(STATE) private readonly state: SharedState) {}

  async spend(what: keyof typeof RATES, tenant: LoginTenant, request: Request): Promise<void> {
    const [ofTenant, ...ofAddress] = RATES[what];
    const key = `{${tenant.id}}/${what}`;
    const exceeded = await this.state.spend([
      ...ofAddress.map((rate) => ({
        key: `${key}/${remoteAddressOf(request)}`,
        rate: rateSchema.parse(rate),
      })),
      { key, rate: rateSchema.parse(ofTenant) },
    ]);
    if (!exceeded) return;
    request.res?.setHeader('retry-after', Math.ceil(exceeded.retryAfterMs / 1000));
    throw new Problem(
      'rate_limited',
      `This is over the limit of ${exceeded.window.rate.text} ${what}.`,
    );
  }
}
