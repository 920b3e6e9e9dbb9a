import type { JsonObject } from '#libs/base/json';
import { detect } from './threats/detect.js';
import { splitDocuments } from './threats/documents.js';
import type { Finding } from './finding.js';
import { IN_ARGUMENTS } from './rules/aimed-at-model.js';
import { COMMANDS } from './rules/commands.js';
import { NULL_BYTES } from './rules/hidden-text.js';
import { TRAVERSAL } from './rules/traversal.js';
import { joinStrings } from './strings.js';

const RULES = [...IN_ARGUMENTS, NULL_BYTES, ...TRAVERSAL, ...COMMANDS];

const search = (json: string): Finding[] => detect(json, joinStrings(json), RULES);

/** All that a caller wrote: its arguments, and any answers to the server's questions. */
export const withInputResponses = (json: string, inputResponses?: string): string =>
  inputResponses === undefined ? json : `{"arguments":${json},"inputResponses":${inputResponses}}`;

/**
 * Searches the strings and keys of valid JSON. A detector has at most one finding in the documents
 * that the tool's schema declares, and one elsewhere.
 */
export function inspectArguments(
  json: string,
  inputSchema?: JsonObject,
  inputResponses?: string,
): Finding[] {
  const parts = inputSchema && splitDocuments(json, inputSchema);
  const findings = search(withInputResponses(parts?.rest ?? json, inputResponses));
  if (!parts) return findings;
  const inDocuments = search(withInputResponses(parts.documents, inputResponses && '{}'));
  return [...findings, ...inDocuments.map((one): Finding => ({ ...one, inDocument: true }))];
}
