import { detect } from './threats/detect.js';
import type { Finding } from './finding.js';
import { IN_DEFINITIONS } from './rules/aimed-at-model.js';
import { POISONING } from './rules/poisoning.js';
import { joinStrings } from './strings.js';

const RULES = [...IN_DEFINITIONS, ...POISONING];
/** Lower than for a call, as a definition has no honest use for invisible characters. */
const FLAG_AT = 25;

/** Searches a tool's definition or a server's instructions. Any finding means that it is flagged. */
export function inspectDefinition(json: string): Finding[] {
  return detect(json, joinStrings(json), RULES).filter(({ score }) => score >= FLAG_AT);
}
