import { durationSchema } from '#libs/base/units';
import { demandOf } from './approval-terms.js';
import { Budget } from './budget.js';
import { Scope } from './condition.js';
import type { NamePattern } from './glob.js';
import { objectionOf, restricting } from './matched.js';
import {
  isTool,
  type Demand,
  type MarkKind,
  type BrokenRule,
  type PolicyCall,
  type PolicyTool,
  type ToolName,
} from './model.js';
import type { Rule } from './rule.js';
import { DEFAULTS, type FlowDocument, type PolicyDocument } from './schema.js';

/** The label that an answer earns by looking like injected instructions. */
export const UNTRUSTED = 'untrusted';

export interface Mark {
  readonly kind: MarkKind;
  /** A label, or `server/tool`. */
  readonly name: string;
}

export interface DatedMark extends Mark {
  readonly markedAt: Date;
}

/** A flow rule that restricts a call, by its place among the compiled rules. */
export interface FlowMatch {
  readonly place: number;
  readonly conditionFailed: boolean;
  /** It asks for approval in place of refusing. */
  readonly asks: boolean;
}

const DEFAULT_WITHIN_MS = durationSchema.parse(DEFAULTS.within);

/** A resource or a prompt counts under patterns for its whole server, since it reaches the same data. */
const nameOf = ({ kind = 'tool', server, name }: PolicyTool): ToolName => ({
  server,
  name: kind === 'tool' ? name : '*',
});

function toolIn({ name }: Mark): ToolName {
  const slash = name.indexOf('/');
  return { server: name.slice(0, slash), name: name.slice(slash + 1) };
}

/** What a caller may do, given what it has done. The marks themselves are kept elsewhere. */
export class Flows {
  constructor(
    private readonly rules: readonly Rule<FlowDocument>[],
    private readonly labels: PolicyDocument['labels'],
  ) {}

  rulesFor(call: PolicyCall): FlowMatch[] {
    if (!this.rules.some((rule) => !isTool(call.tool) || rule.selectsName(call.tool))) return [];
    const budget = new Budget();
    // A URI can carry data out as well as an argument can.
    const asTool: PolicyCall = {
      ...call,
      tool: { ...call.tool, ...nameOf(call.tool), kind: 'tool' },
    };
    const scopes = (isTool(call.tool) ? [call] : [call, asTool]).map(
      (asked) => new Scope(asked, budget),
    );
    return restricting(this.rules, scopes).map(({ rule, conditionFailed }) => ({
      place: this.rules.indexOf(rule),
      conditionFailed,
      asks: rule.document.effect === 'approve',
    }));
  }

  judge(
    matches: readonly FlowMatch[],
    marks: readonly DatedMark[],
    now: Date,
  ): { objections: BrokenRule[]; demands: Demand[] } {
    const objections: BrokenRule[] = [];
    const demands: Demand[] = [];
    for (const { place, conditionFailed } of matches) {
      const rule = this.rules[place];
      if (!rule) throw new Error('a match is of another policy');
      const { name, document } = rule;
      const recent = marks.filter(
        ({ markedAt }) =>
          now.getTime() - markedAt.getTime() <= (document.within ?? DEFAULT_WITHIN_MS),
      );
      const reason = objectionTo(document, recent);
      if (reason === undefined) continue;
      const matched = { rule, conditionFailed };
      if (document.effect === 'approve')
        demands.push({ ...demandOf(matched), because: `without approval, it ${reason}` });
      else objections.push(objectionOf(matched, `the rule ${name} ${reason}`));
    }
    return { objections, demands };
  }

  /** What making the call leaves behind, whatever comes of it. */
  marksOfCalling(subject: PolicyTool): Mark[] {
    const tool = nameOf(subject);
    const labels = Object.entries(this.labels ?? {}).filter(([, patterns]) =>
      patterns.some((pattern) => pattern.matches(tool)),
    );
    return [
      ...this.markIfNamed('called', tool, ({ after }) => after?.tools),
      ...labels.map(([name]): Mark => ({ kind: 'label', name })),
    ];
  }

  marksOfSuccess(subject: PolicyTool): Mark[] {
    return isTool(subject)
      ? this.markIfNamed('succeeded', subject, ({ requires }) => requires?.tools)
      : [];
  }

  private markIfNamed(
    kind: MarkKind,
    tool: ToolName,
    patternsOf: (flow: FlowDocument) => readonly NamePattern[] | undefined,
  ): Mark[] {
    const named = this.rules.some(({ document }) =>
      patternsOf(document)?.some((pattern) => pattern.matches(tool)),
    );
    return named ? [{ kind, name: `${tool.server}/${tool.name}` }] : [];
  }
}

function objectionTo(
  { after, requires }: FlowDocument,
  recent: readonly Mark[],
): string | undefined {
  const find = (kind: MarkKind, pattern: NamePattern): Mark | undefined =>
    recent.find((mark) => mark.kind === kind && pattern.matches(toolIn(mark)));
  const missing = requires?.tools.find((pattern) => !find('succeeded', pattern));
  if (missing) return `needs a successful call of ${missing.text} first`;
  if (!after) return undefined;

  const called = after.tools?.map((pattern) => find('called', pattern)).find(Boolean);
  const labelled = after.labels?.every((label) =>
    recent.some(({ kind, name }) => kind === 'label' && name === label),
  );
  if ((after.tools && !called) || labelled === false) return undefined;
  const causes = [
    called && `a call of ${called.name}`,
    after.labels && `reading data that is ${after.labels.join(' and ')}`,
  ];
  return `forbids it after ${causes.filter(Boolean).join(' and ')}`;
}
