import { objecting, PASS, stateless } from '../check.js';

const CHANGED = objecting({
  code: 'tool_changed',
  reason: 'the tool is new, changed or flagged, and an admin has not accepted its definition yet',
});

/** A tool may be called only while its definition is the one that an admin accepted. */
export const pin = stateless({
  id: 'pin',
  appliesTo: ['call', 'listing'],
  codes: ['tool_changed'],
  prepare: (input) => (input.pin?.waiting ? CHANGED : PASS),
  recall: (input, { passed, code }) =>
    code === 'tool_changed' || (!passed && input.pin?.waiting) ? CHANGED : PASS,
});
