import type { Denied, PinnedTool } from './model.js';

export function checkSuspension({ suspended }: { suspended: boolean }): Denied | undefined {
  return suspended
    ? { decision: 'deny', code: 'caller_suspended', reason: 'this caller is suspended' }
    : undefined;
}

/** A tool may be called only while its definition is the one that an admin accepted. */
export function checkPin(tool: Pick<PinnedTool, 'waiting'> | undefined): Denied | undefined {
  if (!tool?.waiting) return undefined;
  return {
    decision: 'deny',
    code: 'tool_changed',
    reason: 'the tool is new, changed or flagged, and an admin has not accepted its definition yet',
  };
}
