import { THREAT_SCALE, type Item } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { show } from '../terminal/output.js';
import { confirm } from '../terminal/prompt.js';
import { fields, showList, table, time, type Columns } from '../terminal/table.js';
import { decided, jsonLines } from '../terminal/text.js';
import { withFirst, type Limited } from './first.js';
import { callerId } from './names.js';

type Approval = Item<'GET /approvals'>;

const votesOf = ({ rules }: Approval): string[] =>
  rules.map(({ approvals, quorum }) => `${approvals}/${quorum}`);

const section = (title: string, lines: readonly string[]): string[] => [
  '',
  `${title}:`,
  ...lines.map((line) => `  ${line}`),
];

const listing = <Row>(title: string, rows: readonly Row[], columns: Columns<Row>): string[] =>
  rows.length > 0 ? section(title, table(rows, columns)) : [];

function linesFor(approval: Approval): string[] {
  const { caller, findings, inputResponses, masked, status, threatScore } = approval;
  return [
    ...fields({
      Tool: approval.tool,
      Status: status,
      'Void because': approval.voidCause,
      Caller: caller.name,
      Roles: caller.roles,
      Email: caller.email,
      'Threat score':
        typeof threatScore === 'number' ? `${threatScore} (${THREAT_SCALE})` : undefined,
      Findings: findings.length > 0 ? findings.map(({ detector }) => detector) : undefined,
      Asked: time(approval.createdAt),
      Expires: time(approval.expiresAt),
      Call: approval.callId,
      'You cannot approve': status === 'pending' ? approval.cannotApprove : undefined,
    }),
    ...section(
      masked ? 'Arguments (in part masked or respelt)' : 'Arguments',
      jsonLines(approval.arguments),
    ),
    ...(inputResponses
      ? section("Answers to the server's questions", jsonLines(inputResponses))
      : []),
    ...listing('Rules', approval.rules, {
      RULE: ({ rule }) => rule,
      VOTES: ({ approvals, quorum }) => `${approvals}/${quorum}`,
      GROUPS: ({ groups }) => groups,
      BECAUSE: ({ because }) => because,
    }),
    ...listing('Votes', approval.votes, {
      TIME: ({ createdAt }) => time(createdAt),
      VOTE: ({ vote }) => vote,
      MEMBER: ({ email }) => email,
      REASON: ({ reason }) => reason,
    }),
    ...listing("The caller's latest calls", approval.recentCalls, {
      TIME: (call) => time(call.time),
      DECISION: ({ decision }) => decided(decision),
      TOOL: ({ tool }) => tool,
    }),
  ];
}

export async function list(
  options: Common & Limited & { status: Approval['status'] | 'all'; caller?: string },
): Promise<void> {
  const client = await signedIn(options);
  const status = options.status === 'all' ? undefined : options.status;
  const caller = options.caller && (await callerId(client, options.caller));
  const columns: Columns<Approval> = {
    ID: ({ id }) => id,
    STATUS: (approval) => approval.status,
    VOTES: votesOf,
    EXPIRES: ({ expiresAt }) => time(expiresAt),
    CALLER: (approval) => approval.caller.name,
    TOOL: ({ tool }) => tool,
  };
  await withFirst(
    options,
    (page) => client.items('GET /approvals', { status, caller, ...page }),
    (approvals) =>
      showList(options, approvals, columns, `There are no ${status ? `${status} ` : ''}approvals.`),
  );
}

export async function describe(id: string, options: Common): Promise<void> {
  const approval = await (await signedIn(options)).call('GET /approvals/{id}', { id });
  show(options, approval, linesFor(approval));
}

const vote =
  (verb: 'approve' | 'deny', question: string) =>
  async (id: string, options: Confirmed & { reason?: string }) => {
    const client = await signedIn(options);
    if (!options.yes) {
      const held = await client.call('GET /approvals/{id}', { id });
      await confirm(question, options, [...linesFor(held), '']);
    }
    const approval = await client.call(`POST /approvals/{id}/${verb}`, {
      id,
      body: { reason: options.reason },
    });
    const { tool, status } = approval;
    const next = status === 'approved' ? ' The policy is checked again before it runs.' : '';
    show(
      options,
      approval,
      status === 'pending'
        ? `Your vote counts. The call of ${tool} waits for more (${votesOf(approval).join(', ')}).`
        : `The call of ${tool} is ${status === 'used' ? 'approved' : status}.${next}`,
    );
  };

export const approve = vote('approve', 'Approve this call?');
export const deny = vote('deny', 'Deny this call?');
