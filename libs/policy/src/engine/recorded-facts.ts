import { inspectArguments, type Finding } from '#libs/detectors';
import type { Gaps } from '#libs/policy';
import type { Facts } from './decide.js';
import type { Registry } from './model.js';
import { checkPlaceholders, maskedValue } from './placeholders.js';
import type { RecordedCall } from './recorded-call.js';
import { checkSpelling } from './spelling.js';
import { checkPin } from './standing.js';
import { contentOf } from './threat.js';

/** The most that text which was cut, and never inspected, could have held. */
const ANYTHING: Finding = { detector: 'not_recorded', score: Infinity, where: '', through: [] };

/**
 * A check that the call reached counts as it was recorded. One that it never reached, having been
 * refused earlier, is made now: on the recorded arguments and the tool's present definition.
 */
export function recordedFacts(
  { detail, subject, argumentsText, gaps }: RecordedCall,
  registry: Registry,
): (assume: Gaps['assume'], onAssumed: () => void) => Facts {
  const { code, findings, observed, arguments: args } = detail;
  const host = registry.servers.get(subject.server);
  const tool = subject.kind === 'tool' ? host?.tools.get(subject.name) : undefined;
  const pastSchema = findings !== undefined || code === 'argument_not_allowed';
  const pastPin = pastSchema || code === 'schema_mismatch' || code === 'masked_value';
  let found = findings;

  return (assume, onAssumed) => ({
    suspended: code === 'caller_suspended',
    host,
    pin: () => checkPin(code === 'tool_changed' ? { waiting: code } : pastPin ? undefined : tool),
    spelling: () => (pastSchema ? undefined : checkSpelling(tool, args)),
    // The log may have cut or redacted the value that held it.
    placeholder: () =>
      code === 'masked_value'
        ? maskedValue('arguments')
        : pastPin
          ? undefined
          : checkPlaceholders(subject, argumentsText),
    mismatch() {
      if (pastSchema) return observed?.find((one) => one.code === 'schema_mismatch')?.reason;
      if (pastPin) return detail.reason;
      const mismatch = tool && registry.mismatchOf(tool, args, argumentsText);
      if (!mismatch || !gaps) return mismatch;
      // What stands in for a value may be all that does not fit.
      onAssumed();
      return assume === 'worst' ? mismatch : undefined;
    },
    findings() {
      if (!findings && gaps?.cut) {
        onAssumed();
        if (assume === 'worst') return [ANYTHING];
      }
      return (found ??= inspectArguments(contentOf(subject, argumentsText), tool?.inputSchema));
    },
  });
}
