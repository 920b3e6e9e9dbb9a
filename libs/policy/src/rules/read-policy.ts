import stripJsonComments from 'strip-json-comments';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import type { z } from 'zod';
import { clip, tryParse } from '#libs/base/json';
import { plainLines } from '#libs/base/text';
import { describeSize } from '#libs/base/units';
import { UNTRUSTED } from './flows.js';
import { Policy } from './policy.js';
import {
  aliasFaults,
  keyFaults,
  MAX_POLICY_BYTES,
  syntaxFaults,
  type LocatedFault,
  type Path,
} from './yaml-faults.js';
import { policySchema, type PolicyDocument } from './schema.js';

const MAX_FAULTS = 20;

export interface PolicyFault {
  readonly line: number;
  readonly field: string;
  readonly message: string;
}

export class PolicyError extends Error {
  constructor(readonly faults: readonly PolicyFault[]) {
    super(faults.map(({ line, field, message }) => `line ${line}: ${field} ${message}`).join('; '));
  }
}

export interface ReadPolicy {
  readonly policy: Policy;
  /** The document as JSON, for `Policy.fromJson`. */
  readonly json: string;
  /** As it was written, with its comments. */
  readonly yaml: Document;
  readonly lineOf: (path: Path) => number;
}

/** Reads YAML or JSON as an author saved it. Throws a `PolicyError` that says where it is wrong. */
export function readPolicy(source: string): ReadPolicy {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number): number => Math.max(1, lineCounter.linePos(offset).line);
  const refuse = (faults: readonly LocatedFault[], document?: Document): void => {
    if (faults.length === 0) return;
    const located = faults.slice(0, MAX_FAULTS).map(([path, message, offset]) => ({
      line: lineAt(offset ?? offsetOf(document, path)),
      field: fieldName(path),
      message,
    }));
    throw new PolicyError(located.sort((a, b) => a.line - b.line));
  };
  if (source.length > MAX_POLICY_BYTES)
    refuse([[[], `is over the limit of ${describeSize(MAX_POLICY_BYTES)}`]]);

  // The library's own check for duplicate keys takes quadratic time.
  const options = {
    lineCounter,
    uniqueKeys: false,
    merge: true,
    prettyErrors: false,
    schema: 'core',
  };
  const text = withoutJsonComments(plainLines(source));
  let document: Document | undefined;
  let json = '';
  try {
    document = parseDocument(text, options);
    if (text.includes('\0'))
      refuse([[[], 'has a NUL character; save it as UTF-8 text', text.indexOf('\0')]]);
    refuse(syntaxFaults(document, text));
    refuse(keyFaults(document));
    refuse(aliasFaults(document));
    json = JSON.stringify(document.toJS({ maxAliasCount: -1 }));
  } catch (error) {
    if (error instanceof PolicyError) throw error;
    const cause =
      error instanceof RangeError ? 'it is nested too deeply' : (error as Error).message;
    refuse([[[], `cannot be read: ${clip(cause)}`]]);
  }
  if (json === 'null')
    refuse([
      [
        [],
        'is empty; to allow nothing, write allow: [] (with curl, send a file by --data-binary: -d joins its lines)',
      ],
    ]);

  const parsed = policySchema.safeParse(JSON.parse(json));
  refuse(
    parsed.success
      ? [...duplicateNames(parsed.data), ...unknownLabels(parsed.data)]
      : parsed.error.issues.flatMap(describeIssue),
    document,
  );
  return {
    policy: new Policy(parsed.data as PolicyDocument),
    json,
    yaml: document as Document,
    lineOf: (path) => lineAt(offsetOf(document, path)),
  };
}

/** Only for text that is then JSON: in YAML, the `/*` of `files/*` starts no comment. */
function withoutJsonComments(source: string): string {
  const stripped = stripJsonComments(source, { trailingCommas: true });
  return tryParse(stripped) === undefined ? source : stripped;
}

function duplicateNames(document: PolicyDocument): LocatedFault[] {
  return (['allow', 'deny', 'require', 'approve', 'flows'] as const).flatMap((section) => {
    const seen = new Set<string>();
    return (document[section] ?? []).flatMap(({ name }, index): LocatedFault[] => {
      if (name === undefined) return [];
      if (seen.has(name))
        return [[[section, index, 'name'], 'is already the name of another rule']];
      seen.add(name);
      return [];
    });
  });
}

/** A misspelt label is never present, so its rule would never restrict. */
function unknownLabels({ flows, labels }: PolicyDocument): LocatedFault[] {
  return (flows ?? []).flatMap(({ after }, index) =>
    (after?.labels ?? []).flatMap((label, at): LocatedFault[] =>
      label === UNTRUSTED || Object.hasOwn(labels ?? {}, label)
        ? []
        : [[['flows', index, 'after', 'labels', at], 'is not a label that the policy defines']],
    ),
  );
}

function describeIssue(issue: z.core.$ZodIssue): LocatedFault[] {
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => [[...issue.path, key], 'is not a known field']);
  return [
    [
      issue.path,
      issue.message
        .replace(/^Invalid input: expected/, 'must be of type')
        .replace(', received', ', not'),
    ],
  ];
}

/** Where the deepest part of `path` that the text has begins. */
function offsetOf(document: Document | undefined, path: Path): number {
  let node: unknown = document?.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return offset;
}

function fieldName(path: Path): string {
  const steps = path.map((step) =>
    typeof step === 'number' ? `[${step}]` : `.${clip(String(step), 60)}`,
  );
  return steps.join('').slice(1) || 'the policy';
}
