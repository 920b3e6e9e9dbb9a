import { createHash } from 'node:crypto';
import type { ApprovalRequest } from '#libs/approvals';
import { LIMITS } from '#libs/platform/config';
import { maskArguments, maskText, type Finding } from '#libs/detectors';
import type { Demand } from '#libs/policy';
import type { Call } from '../request.js';
import { fingerprintOf } from '../threads/fingerprint.js';

export const isTooLarge = (call: Call): boolean =>
  Buffer.byteLength(call.argumentsText + (call.inputResponses ?? '')) > LIMITS.heldArgumentsLength;

/** What makes two calls identical. The order of keys and the space between values do not count. */
export async function bindingOf(call: Call): Promise<Buffer> {
  const { tenant, message, subject, host, tool, argumentsText, inputResponses = 'null' } = call;
  return createHash('sha256')
    .update(JSON.stringify([message.method, host?.id, subject.name, tool?.digest]))
    .update(await fingerprintOf(tenant.id, `[${argumentsText},${inputResponses}]`))
    .digest();
}

export function describe(call: Call, demands: readonly Demand[]): ApprovalRequest {
  const { message, tenant, caller, subject, tool, argumentsText, notes } = call;
  const name = subject.kind === 'resource' ? maskText(subject.name, tenant.secrets) : subject.name;
  const responses = call.inputResponses;
  const shown = maskArguments(argumentsText, tenant.secrets);
  const shownResponses =
    responses === undefined ? undefined : maskArguments(responses, tenant.secrets);
  return {
    method: message.method,
    tool: `${subject.server}/${name}`,
    toolDigest: tool?.digest,
    arguments: shown.value,
    inputResponses: shownResponses?.value,
    masked: !shown.exact || shownResponses?.exact === false || name !== subject.name,
    caller: {
      id: caller.id,
      name: caller.name,
      roles: caller.roles,
      email: caller.email || undefined,
    },
    threatScore: (notes?.threat?.threatScore ?? null) as number | null,
    findings: (notes?.threat?.findings ?? []) as Finding[],
    causes: demands.flatMap(({ rule, because }) => (because ? [{ rule, because }] : [])),
  };
}
