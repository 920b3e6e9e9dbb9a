import type { RejectionCode } from '#libs/contracts/codes';

export interface BodyFault {
  readonly kind: 'fault';
  readonly code: RejectionCode;
  readonly reason: string;
}

export const fault = (code: RejectionCode, reason: string): BodyFault => ({
  kind: 'fault',
  code,
  reason,
});
