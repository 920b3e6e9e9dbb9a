import { parse } from '@bufbuild/cel';
import { childrenOf, type Expr } from './condition-syntax.js';
import { ELEMENT } from './declared.js';

type Steps = readonly string[];
/** The place in the arguments that each variable stands for, if it stands for one. */
type Places = ReadonlyMap<string, Steps | undefined>;

/** What a condition's text alone shows that it relies on. */
export interface Uses {
  readonly reads: Steps[];
  /** An argument, and the JSON type of a literal that it is compared with. */
  readonly comparisons: { readonly steps: Steps; readonly type: string }[];
  readonly timeZones: string[];
}

const COMPARISON = /^_(==|!=|<|<=|>|>=)_$/;
const TAKES_TIME_ZONE = /^get(FullYear|Month|Date|DayOf\w+|Hours|Minutes|Seconds|Milliseconds)$/;
const JSON_TYPES: Partial<Record<string, string>> = {
  stringValue: 'string',
  boolValue: 'boolean',
  int64Value: 'number',
  uint64Value: 'number',
  doubleValue: 'number',
};

function typeOfLiteral(node: Expr | undefined): string | undefined {
  const kind = node?.exprKind;
  return kind?.case === 'constExpr' ? JSON_TYPES[kind.value.constantKind.case ?? ''] : undefined;
}

function textOfLiteral(node: Expr | undefined): string | undefined {
  const constant = node?.exprKind.case === 'constExpr' ? node.exprKind.value : undefined;
  return constant?.constantKind.case === 'stringValue' ? constant.constantKind.value : undefined;
}

const inside = (owner: Steps | undefined, step: string | undefined): Steps | undefined =>
  owner && step !== undefined ? [...owner, step] : undefined;

function placeOf(node: Expr | undefined, places: Places): Steps | undefined {
  const kind = node?.exprKind;
  if (kind?.case === 'identExpr') return places.get(kind.value.name);
  if (kind?.case === 'selectExpr')
    return inside(placeOf(kind.value.operand, places), kind.value.field);
  if (kind?.case !== 'callExpr' || kind.value.function !== '_[_]') return undefined;
  const [owner, index] = kind.value.args;
  const step = typeOfLiteral(index) === 'number' ? ELEMENT : textOfLiteral(index);
  return inside(placeOf(owner, places), step);
}

export function usesOf(text: string): Uses {
  const uses: Uses = { reads: [], comparisons: [], timeZones: [] };
  const compared = (steps: Steps | undefined, literal: Expr | undefined): void => {
    const type = typeOfLiteral(literal);
    if (steps && type) uses.comparisons.push({ steps, type });
  };

  const visitCall = (name: string, [left, right]: readonly Expr[], places: Places): void => {
    if (COMPARISON.test(name)) {
      compared(placeOf(left, places), right);
      compared(placeOf(right, places), left);
    } else if (name === '@in') {
      const key = inside(placeOf(right, places), textOfLiteral(left));
      if (key) uses.reads.push(key);
      compared(inside(placeOf(right, places), ELEMENT), left);
      if (right?.exprKind.case === 'listExpr')
        for (const element of childrenOf(right)) compared(placeOf(left, places), element);
    } else if (TAKES_TIME_ZONE.test(name)) {
      const zone = textOfLiteral(left);
      if (zone !== undefined) uses.timeZones.push(zone);
    }
  };

  const visit = (node: Expr, places: Places): void => {
    const steps = placeOf(node, places);
    if (steps) return void uses.reads.push(steps);
    const { exprKind: kind } = node;
    if (kind.case === 'callExpr') visitCall(kind.value.function, kind.value.args, places);
    const loop = kind.case === 'comprehensionExpr' ? kind.value : undefined;
    const inLoop = loop
      ? new Map(places).set(loop.iterVar, inside(placeOf(loop.iterRange, places), ELEMENT))
      : places;
    for (const child of childrenOf(node)) visit(child, child === loop?.iterRange ? places : inLoop);
  };

  visit(parse(text).expr, new Map([['args', []]]));
  return uses;
}
