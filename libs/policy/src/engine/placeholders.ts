import { findPlaceholder, withInputResponses } from '#libs/detectors';
import { isTool, type PolicyTool } from '#libs/policy';
import type { Denied } from './model.js';

/** It must lead a model to the end of its job, and away from dropping or inventing the value. */
const ADVICE = [
  'Nothing was changed. Do not delete the value or make one up.',
  'To change a file or record that has it, use a tool that edits a part: replace only the text or the fields that you mean to change, and keep the placeholder out of both the old and the new text.',
  'If you only quote it, leave it out.',
  'If the job needs the real value, ask the user to do that step',
].join(' ');

export const maskedValue = (where: string): Denied => ({
  decision: 'deny',
  code: 'masked_value',
  reason: `there is a placeholder for a masked value in ${where}, and the tool could store it in place of the real value. ${ADVICE}`,
});

/** Masking applies in observe mode too, so this does as well. */
export function checkPlaceholders(
  subject: PolicyTool,
  argumentsText: string,
  inputResponses?: string,
): Denied | undefined {
  if (!isTool(subject) || subject.annotations.readOnly) return undefined;
  const where = findPlaceholder(withInputResponses(argumentsText, inputResponses));
  return where === undefined ? undefined : maskedValue(where);
}
