import { bindingOf, scopeOf, type ApprovalRequest, type Asker } from '#libs/approvals';
import { addressesIn } from '#libs/auth/identity';
import { maskArguments, maskText } from '#libs/detectors';
import type { Demand } from '#libs/policy';
import type { Threat } from '#libs/policy/engine';
import type { Call } from '../request.js';
import { fingerprintOf } from '../threads/fingerprint.js';

/** The call as approvals know it. */
export async function askerOf(call: Call): Promise<Asker> {
  const { tenant, caller, callId, message, subject, host, tool, credential } = call;
  const { argumentsText, inputResponses = 'null' } = call;
  return {
    callerId: caller.id,
    callId,
    binding: bindingOf(
      { method: message.method, serverId: host?.id, name: subject.name, digest: tool?.digest },
      await fingerprintOf(tenant.id, `[${argumentsText},${inputResponses}]`),
    ),
    scope: scopeOf(caller.id, subject),
    keyId: typeof credential.keyId === 'string' ? credential.keyId : null,
    addresses: addressesIn(caller.claims),
    describe: (demands, threat) => describe(call, demands, threat),
  };
}

function describe(call: Call, demands: readonly Demand[], threat?: Threat): ApprovalRequest {
  const { message, tenant, caller, subject, tool, argumentsText } = call;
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
    threatScore: threat?.total ?? null,
    findings: threat?.findings ?? [],
    causes: demands.flatMap(({ rule, because }) => (because ? [{ rule, because }] : [])),
  };
}
