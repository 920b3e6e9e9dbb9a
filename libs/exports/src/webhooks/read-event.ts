import { z } from 'zod';
import { EVENT_TYPES, isCall, type EventType } from '#libs/audit';
import { clip } from '#libs/base/json';
import type { Facts, News } from './notice.js';

/** These are news only with `alert: true`. */
export const CALL_TYPES: readonly EventType[] = EVENT_TYPES.filter(isCall);
export const OTHER_TYPES: readonly EventType[] = [
  'approval.requested',
  'approval.voted',
  'approval.expired',
  'tool.changed',
  'audit.verified',
  'audit.head_mismatch',
  'audit.intake_rejected',
];

const NAMED = 10;

// A damaged chain may hold anything, and must not stop the notice that says so.
const text = z
  .string()
  .transform((value) => clip(value))
  .nullable()
  .catch(null);
const number = z.number().nullable().catch(null);
const id = z.uuid().nullable().catch(null);
const list = <Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> =>
  z.array(item).catch([]);

const recordSchema = z.object({
  id: z.uuid(),
  time: z.iso.datetime(),
  type: z.enum([...CALL_TYPES, ...OTHER_TYPES]),
  outcome: z.string().max(100),
});

/** All that may leave Gatehouse. A finding's `where` is left out, since it names arguments. */
const detailSchema = z.object({
  approvalId: id,
  callId: id,
  verificationId: id,
  tool: text,
  toolDigest: text,
  caller: z.object({ id: text, name: text }).catch({ id: null, name: null }),
  rules: list(z.object({ rule: text })),
  expiresAt: text,
  status: text,
  reason: text,
  cause: text,
  by: z.object({ email: text }).catch({ email: null }),
  alert: z.boolean().catch(false),
  heldMs: number,
  threatScore: number,
  findings: list(z.object({ detector: text })),
  server: z
    .string()
    .regex(/^[\w.-]{1,200}$/)
    .nullable()
    .catch(null),
  count: number,
  tools: list(z.object({ name: text, change: text })),
  instructions: z.object({}).nullable().catch(null),
  firstBadSeq: number,
});

type ChainRecord = z.output<typeof recordSchema>;
export type Detail = z.output<typeof detailSchema>;

function jsonIn(bytes: Buffer | null): unknown {
  try {
    return JSON.parse(String(bytes));
  } catch {
    return undefined;
  }
}

export const readDetail = (bytes: Buffer | null): Detail =>
  detailSchema.safeParse(jsonIn(bytes)).data ?? detailSchema.parse({});

export const readRecord = (bytes: Buffer): ChainRecord | undefined =>
  recordSchema.safeParse(jsonIn(bytes)).data;

/** Only a pinned tool is named in full: the name of a resource is its call's argument. */
const toolOf = ({ tool, toolDigest }: Detail): string | null =>
  toolDigest ? tool : tool && `${tool.includes('/') ? tool.split('/', 1).join() : ''}/…`;

const distinct = (names: (string | null)[]): string[] =>
  [...new Set(names)].filter((name) => name !== null).slice(0, NAMED);

/** `asked` is the detail of an approval's first event, which alone says what it is about. */
export function noticeOf(
  { type, time: timestamp, outcome }: ChainRecord,
  detail: Detail,
  asked = detail,
): News['notice'] | undefined {
  const { approvalId, callId, verificationId, firstBadSeq, server, reason } = detail;
  const about = { tool: toolOf(asked), caller: asked.caller };
  const approval = approvalId === null ? undefined : { approvalId, ...about };
  const broken = (cause: Facts['audit.broken']['cause'], why: string | null): News['notice'] => ({
    type: 'audit.broken',
    timestamp,
    data: { cause, reason: why, verificationId, firstBadSeq },
  });

  switch (type) {
    case 'approval.requested': {
      const rules = distinct(detail.rules.map(({ rule }) => rule));
      return (
        approval && { type, timestamp, data: { ...approval, rules, expiresAt: detail.expiresAt } }
      );
    }
    case 'approval.voted': {
      const vote = { vote: outcome, status: detail.status, by: detail.by.email, reason };
      return approval && { type, timestamp, data: { ...approval, ...vote } };
    }
    case 'approval.expired':
      return approval && { type, timestamp, data: approval };
    case 'tool.changed': {
      if (server === null) return undefined;
      const tools = { count: detail.count ?? 0, tools: detail.tools.slice(0, NAMED) };
      const instructions = detail.instructions !== null;
      return { type, timestamp, data: { server, ...tools, instructions } };
    }
    case 'audit.verified':
      return outcome === 'broken' ? broken('verification', reason) : undefined;
    case 'audit.head_mismatch':
      return broken('head_mismatch', 'the chain did not end where its signed head said');
    case 'audit.intake_rejected':
      if (detail.cause === 'repeat') return undefined;
      return broken('intake_rejected', 'an event that waited for the chain was forged');
    default: {
      // A call that was held is recorded again when its wait ends, and has had its alert.
      if (!detail.alert || callId === null || detail.heldMs !== null) return undefined;
      const detectors = distinct(detail.findings.map(({ detector }) => detector));
      const threat = { decision: outcome, threatScore: detail.threatScore, detectors };
      return { type: 'threat.alert', timestamp, data: { callId, ...about, ...threat } };
    }
  }
}
