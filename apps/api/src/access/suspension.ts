import { SetMetadata } from '@nestjs/common';
import type { Tenant } from '#libs/database';
import { Problem } from '../http/problem.js';

export const ONLY_READS = Symbol('only reads');

/** For a route that is no GET, and still open to the members of a suspended tenant. */
export const OnlyReads = (): MethodDecorator => SetMetadata(ONLY_READS, true);

export function refuseIfSuspended({ suspendedAt }: Pick<Tenant, 'suspendedAt'>): void {
  if (suspendedAt)
    throw new Problem(
      'tenant_suspended',
      'The operator has suspended this tenant. Its members can read and export, but change nothing.',
    );
}
