import { argumentWarnings, type ToolWithSchema } from './argument-warnings.js';
import type { Rule, Sections } from './rule.js';
import type { ApproveDocument, PolicyDocument } from './schema.js';
import { STARTING_ROLES } from './starting-policy.js';

/** What the tenant has, for a policy to be compared with. */
export interface Inventory {
  readonly hasCompanyLogin?: boolean;
  readonly tools: readonly ToolWithSchema[];
  readonly servers: readonly string[];
  /** Unknown where tokens may bring any role. */
  readonly roles?: ReadonlySet<string>;
  /** The members who may vote on approvals. */
  readonly voters?: readonly { readonly groups: readonly string[] }[];
}

function unmetQuorum(
  { name, document }: Rule<ApproveDocument>,
  { voters, hasCompanyLogin }: Inventory,
): string[] {
  const { quorum = 1, approvers: { groups, login } = {} } = document;
  if (login && hasCompanyLogin === false)
    return [`rule ${name}: nobody can approve, since company login is not set up`];
  const able = voters?.filter(
    (voter) => groups?.some((group) => voter.groups.includes(group)) ?? true,
  ).length;
  if (able === undefined || able >= quorum) return [];
  const who = `${able} ${able === 1 ? 'member' : 'members'}${groups ? ` in ${groups.join(' or ')}` : ''}`;
  return [`rule ${name}: its quorum of ${quorum} cannot be met, since ${who} may approve`];
}

/** An `approve` rule grants nothing: it only holds what an `allow` rule lets through. */
function idleApprovals(
  approve: readonly Rule[],
  grants: readonly Rule[],
  { tools, roles: held }: Inventory,
): string[] {
  const onTools = approve.filter(
    ({ document }) =>
      (document.tools ?? document.annotations) && !document.resources && !document.prompts,
  );
  if (onTools.length === 0 || grants.length === 0) return [];
  // Before the first agent, any role may yet come.
  const inUse = grants.filter(
    ({ document: { roles } }) => !roles || !held?.size || roles.some((role) => held.has(role)),
  );
  const granted = tools.filter((tool) => inUse.some((rule) => rule.selects(tool)));
  return onTools
    .filter((rule) => !granted.some((tool) => rule.selects(tool)))
    .filter((rule) => tools.some((tool) => rule.selects(tool)))
    .map(
      ({ name }) =>
        `rule ${name} holds nothing: no allow rule grants its tools to a role in use, so their calls are refused`,
    );
}

/** What is valid but probably not meant. */
export function warningsFor(
  document: PolicyDocument,
  { allow: grants, deny, require, approve, flows }: Sections,
  inventory: Inventory,
): string[] {
  const { tools, servers, roles: held } = inventory;
  const rules = [...grants, ...deny, ...require, ...approve, ...flows];
  const placed = [
    ...rules.map(({ name, document }) => [`rule ${name}`, document.tools] as const),
    ...(document.flows ?? []).map(
      ({ name, after, requires }, index) =>
        [`rule ${name ?? `flows[${index}]`}`, (after ?? requires)?.tools] as const,
    ),
    ...Object.entries(document.labels ?? {}).map(
      ([label, patterns]) => [`label ${label}`, patterns] as const,
    ),
    ['limits.overrides', document.limits?.overrides?.map(({ pattern }) => pattern)] as const,
    ['inspect.unmasked', document.inspect?.unmasked] as const,
    ['limits.tools', document.limits?.tools?.map(({ pattern }) => pattern)] as const,
  ];
  const unmatched = placed.flatMap(([place, patterns = []]) =>
    patterns
      .filter((pattern) => pattern.text !== '*' && !tools.some((tool) => pattern.matches(tool)))
      .map(({ text }) => `${place}: ${text} matches no registered tool`),
  );
  const serverless = rules
    .filter(({ document: { resources = [], prompts = [] } }) =>
      [...resources, ...prompts].some(
        (pattern) => servers.length > 0 && !servers.some((server) => pattern.matchesServer(server)),
      ),
    )
    .map(
      ({ name }) => `rule ${name} names resources or prompts of a server that is not registered`,
    );
  const unheld = rules.flatMap(({ name, document: { roles = [] } }) =>
    roles
      // Every tenant begins with these, and they are no typing mistakes.
      .filter((role) => held?.has(role) === false && !STARTING_ROLES.includes(role))
      .map((role) => `rule ${name}: no agent has the role ${role}`),
  );
  const boundless = grants
    .filter(({ document }) => Object.keys(document).every((field) => field === 'name'))
    .map(
      ({ name }) => `rule ${name} selects nothing in particular, so it allows everyone every tool`,
    );

  const observing =
    document.mode === 'observe'
      ? ['the policy is in observe mode, so what it would refuse is allowed']
      : [];
  const empty =
    grants.length > 0 || observing.length > 0
      ? []
      : ['there is no allow rule, so every call is refused'];
  const unannotated = rules
    .filter((rule) => rule.document.annotations && !tools.some((tool) => rule.selects(tool)))
    .filter((rule) => tools.some((tool) => rule.selectsName(tool)))
    .map(({ name }) => `rule ${name} matches no registered tool: none has its annotations`);
  const approving = [...approve, ...flows.filter((flow) => flow.document.effect === 'approve')];
  return [
    ...observing,
    ...empty,
    ...boundless,
    ...unmatched,
    ...unannotated,
    ...serverless,
    ...unheld,
    ...(observing.length > 0 ? [] : idleApprovals(approve, grants, inventory)),
    ...argumentWarnings(rules, require, tools),
    ...approving.flatMap((rule) => unmetQuorum(rule, inventory)),
  ];
}
