import type { Access, Policy } from '#libs/policy';
import { judgeThreat } from './checks/threat.js';
import type { PinnedTool } from './model.js';

interface Offered {
  readonly tool: PinnedTool;
  /** Whether its server is. */
  readonly enabled: boolean;
}

/** What keeps everyone from a tool, whatever the policy. */
export function blockOn({ tool, enabled }: Offered): 'server_disabled' | 'tool_changed' | null {
  if (!enabled) return 'server_disabled';
  return tool.waiting ? 'tool_changed' : null;
}

/** What the checks would say to any well-formed, harmless call by someone with this role alone. */
export function accessTo(offered: Offered, role: string, policy: Policy): Access {
  if (blockOn(offered)) return { verdict: 'denied', rules: [] };
  const access = policy.accessOf(role, offered.tool);
  if (access.verdict === 'denied') return access;
  // A tool's own risk can reach the limit, without any finding.
  const [tooRisky] = judgeThreat(policy, offered.tool, []).objections ?? [];
  return tooRisky?.rule && !tooRisky.observed
    ? { verdict: 'denied', rules: [tooRisky.rule] }
    : access;
}
