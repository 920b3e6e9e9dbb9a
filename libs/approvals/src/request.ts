import type { Finding } from '#libs/detectors';
import { mapStrings } from '#libs/base/json';
import type { Approval } from '#libs/database';
import { spellOut, visible } from '#libs/base/text';

/** What an approver is asked about. */
export interface ApprovalRequest {
  readonly method: string;
  readonly tool: string;
  readonly toolDigest?: string;
  readonly arguments: unknown;
  readonly inputResponses?: unknown;
  /** Something in the arguments is shown otherwise than it will run, such as a masked secret. */
  readonly masked: boolean;
  readonly caller: {
    readonly id: string;
    readonly name: string;
    readonly roles: readonly string[];
    readonly email?: string;
  };
  readonly threatScore: number | null;
  readonly findings: readonly Finding[];
  /** By rule, what the caller did earlier that calls for approval. */
  readonly causes: readonly { readonly rule: string; readonly because: string }[];
}

export const requestOf = ({ request }: Pick<Approval, 'request'>): ApprovalRequest =>
  JSON.parse(request) as ApprovalRequest;

/** A `<` that starts what looks like an escape is escaped too, so that two texts never look the same. */
const LIKE_AN_ESCAPE = /<(?=U\+[\dA-F]{4,6}>)/g;

/** The same value, with every character that leaves no mark spelt out, in keys too. */
export function makeVisible<Value>(value: Value): Value {
  return JSON.parse(
    mapStrings(JSON.stringify(value), (text) => visible(text.replace(LIKE_AN_ESCAPE, spellOut))),
  ) as Value;
}
