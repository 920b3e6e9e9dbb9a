import { durationSchema } from '#libs/base/units';
import type { Matched } from './matched.js';
import type { ApprovalTerms, Demand } from './model.js';
import { DEFAULTS, type ApproveDocument } from './schema.js';

const DEFAULT_HOLD_MS = durationSchema.parse(DEFAULTS.hold);
const DEFAULT_EXPIRY_MS = durationSchema.parse(DEFAULTS.expires);

export function demandOf({ rule, conditionFailed }: Matched<ApproveDocument>): Demand {
  const { name, observes, document } = rule;
  return {
    rule: name,
    quorum: document.quorum ?? DEFAULTS.quorum,
    groups: document.approvers?.groups,
    login: document.approvers?.login,
    expiresMs: document.expires ?? DEFAULT_EXPIRY_MS,
    holdMs: document.hold ?? DEFAULT_HOLD_MS,
    observed: observes,
    ...(conditionFailed && { conditionFailed }),
  };
}

/** Such as "2 approvals from finance". */
export function describeTerms({ quorum, groups, login }: ApprovalTerms): string {
  const from = groups ? ` from ${groups.toSorted().join(' or ')}` : '';
  return `${quorum} ${quorum === 1 ? 'approval' : 'approvals'}${from}${login ? ' through company login' : ''}`;
}

/** Whether an approval that was given on these terms is enough for all that is demanded now. */
export function covers(given: readonly ApprovalTerms[], wanted: readonly ApprovalTerms[]): boolean {
  return wanted.every(({ rule, quorum, groups, login }) =>
    given.some(
      (terms) =>
        terms.rule === rule &&
        terms.quorum >= quorum &&
        (!login || terms.login === login) &&
        (!groups || terms.groups?.every((group) => groups.includes(group))),
    ),
  );
}
