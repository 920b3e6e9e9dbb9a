import type { Answers } from '../decision/questions.js';
import type { Brief, Output } from './judging.js';

/** What a thread can be asked. Inputs and outputs are copied, so they are text and small plain values. */
export { findPlaceholder } from '#libs/detectors';
export { fingerprintText } from '#libs/base/json';
export { readToolDefinitions } from '#libs/mcp';
export { outlineClientMessage } from './parse-message.js';
export { findLinks, inspectFromServer, outlineFromServer } from './reading.js';

// The policy engine is most of a thread's start, and answers seldom need it.
export const examineCall = async (brief: Brief): Promise<Partial<Answers>> =>
  (await import('./judging.js')).examineCall(brief);
export const permitCall = async (brief: Brief): Promise<Answers['permission']> =>
  (await import('./judging.js')).permitCall(brief);
export const findOutputMismatch = async (output: Output): Promise<string | undefined> =>
  (await import('./judging.js')).findOutputMismatch(output);
