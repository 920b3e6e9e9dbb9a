import type { CelEnv, parse } from '@bufbuild/cel';

export type Expr = ReturnType<typeof parse>['expr'];

/** No condition can spell this name, so none can call it. */
export const METER = '@meter';

const VARIABLES = ['args', 'tool', 'caller', 'now'];
const CALLER_FIELDS = ['id', 'name', 'email', 'roles', 'claims'];
const TYPE_NAMES = [
  'bool',
  'bytes',
  'double',
  'int',
  'list',
  'map',
  'null_type',
  'string',
  'type',
  'uint',
];

const PLAIN_FUNCTION = /^(\W|_|(startsWith|endsWith|contains|size|int|double|string|type)$)/;

/** It has no loop, and no function whose cost or result can outgrow its operands. */
export function isPlain(node: Expr): boolean {
  const { exprKind: kind } = node;
  if (
    kind.case === 'comprehensionExpr' ||
    (kind.case === 'callExpr' && !PLAIN_FUNCTION.test(kind.value.function))
  )
    return false;
  return childrenOf(node).every(isPlain);
}

export function childrenOf({ exprKind: kind }: Expr): Expr[] {
  const present = (...nodes: (Expr | undefined)[]): Expr[] =>
    nodes.filter((node) => node !== undefined);
  switch (kind.case) {
    case 'selectExpr':
      return present(kind.value.operand);
    case 'callExpr':
      return present(kind.value.target, ...kind.value.args);
    case 'listExpr':
      return kind.value.elements;
    case 'structExpr':
      return kind.value.entries.flatMap(({ keyKind, value }) =>
        present(keyKind.case === 'mapKey' ? keyKind.value : undefined, value),
      );
    case 'comprehensionExpr': {
      const { iterRange, accuInit, loopCondition, loopStep, result } = kind.value;
      return present(iterRange, accuInit, loopCondition, loopStep, result);
    }
    default:
      return [];
  }
}

/** The variables that an expression reads. A misspelt name throws now, and not on every call. */
export function variablesOf(root: Expr, environment: CelEnv): Set<string> {
  const read = new Set<string>();
  const visit = (node: Expr, bound: readonly string[]): void => {
    const { exprKind: kind } = node;
    if (kind.case === 'identExpr' && !bound.includes(kind.value.name)) {
      const { name } = kind.value;
      if (!VARIABLES.includes(name))
        throw new Error(`${name} is unknown; a condition sees ${VARIABLES.join(', ')}`);
      read.add(name);
    } else if (kind.case === 'selectExpr') {
      const owner = kind.value.operand?.exprKind;
      const ofCaller =
        owner?.case === 'identExpr' && owner.value.name === 'caller' && !bound.includes('caller');
      if (ofCaller && !CALLER_FIELDS.includes(kind.value.field)) {
        throw new Error(`caller has no ${kind.value.field}; it has ${CALLER_FIELDS.join(', ')}`);
      }
    } else if (kind.case === 'callExpr') {
      const name = kind.value.function;
      if (/^[a-z]/i.test(name) && !environment.funcs.find(name))
        throw new Error(`there is no function ${name}`);
    }
    const loop = kind.case === 'comprehensionExpr' ? kind.value : undefined;
    for (const child of childrenOf(node)) {
      visit(
        child,
        loop && child !== loop.iterRange ? [...bound, loop.iterVar, loop.accuVar] : bound,
      );
    }
  };
  visit(root, TYPE_NAMES);
  return read;
}

/** Makes the node a call of `name` with what it was. */
export function wrap(node: Expr | undefined, name: string): void {
  if (!node) return;
  const call = { $typeName: 'cel.expr.Expr.Call' as const, function: name, args: [{ ...node }] };
  node.exprKind = { case: 'callExpr', value: call };
}

/**
 * Makes each loop ask the meter before every step, and says whether there was a loop. Nested
 * loops over a large argument would otherwise hold the proxy for every tenant.
 */
export function meterLoops(node: Expr): boolean {
  const inner = childrenOf(node).map(meterLoops).includes(true);
  if (node.exprKind.case !== 'comprehensionExpr') return inner;
  wrap(node.exprKind.value.loopCondition, METER);
  return true;
}
