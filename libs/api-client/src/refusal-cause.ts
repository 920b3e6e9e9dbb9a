import type { EventView } from '#libs/contracts/events';

export interface Refused {
  readonly code?: string | null;
  /** Whether an enabled server would have got the call. */
  readonly exists: boolean;
  readonly rule?: string | null;
  readonly conditionFailed?: boolean;
  readonly roles?: readonly string[];
}

const KINDS = ['tool', 'prompt', 'resource'];

/**
 * Why the allow and deny rules refused a call, which its caller may not be told, so that guessing
 * names reveals nothing. Any other refusal has its whole cause in its reason, and none here.
 */
export function refusalCause(refused: Refused): string | undefined {
  const { code, exists, rule, conditionFailed, roles } = refused;
  const kind = KINDS.find((one) => code === `${one}_not_allowed`);
  if (!kind) return undefined;
  if (!exists) return `there is no such ${kind}, or its server is disabled`;
  if (rule && conditionFailed)
    return `the condition of the rule ${rule} failed to evaluate, which counts against the caller`;
  // A subscription to a resource cannot wait, so an approve rule refuses it with this code too.
  if (rule) return `the ${kind === 'resource' ? 'rule' : 'deny rule'} ${rule} forbids it`;
  return `no allow rule matches it for ${holderOf(roles)}`;
}

function holderOf(roles: readonly string[] | undefined): string {
  if (!roles) return 'this caller';
  if (roles.length === 0) return 'a caller without roles';
  return `the ${roles.length === 1 ? 'role' : 'roles'} ${roles.join(', ')}`;
}

/** The same, for a call's event. */
export function causeOfEvent(event: EventView): string | undefined {
  const { outcome, server, caller } = event;
  if (outcome !== 'deny') return undefined;
  return refusalCause({ ...event, exists: server !== null, roles: caller?.roles });
}
