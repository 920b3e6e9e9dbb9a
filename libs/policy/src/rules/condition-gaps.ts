import { celFunc, celList, celMap, CelScalar, type CelInput, type CelValue } from '@bufbuild/cel';
import { isObject } from '#libs/base/json';
import { childrenOf, wrap, type Expr } from './condition-syntax.js';
import { isGap, MORE } from './gaps.js';

/**
 * Conditions on values with gaps. Using a gap is made an error, which CEL passes on unless the
 * result is the same either way, as in `false && x`.
 */

interface MissingData {
  /** Members or elements are missing, and not only their values. */
  readonly cut: boolean;
  /** What `in` can be sure of, and whether that is all. */
  readonly visible: CelInput;
  readonly allVisible: boolean;
}

const lacks = new WeakMap<object, MissingData>();
const lackOf = (value: unknown): MissingData | undefined =>
  typeof value === 'object' && value !== null ? lacks.get(value) : undefined;

// Evaluation is synchronous, so these belong to one condition at a time.
let touched = false;
let unsure = false;

const HOLE: CelInput = mapOf(new Map(), true);

function handOut<Value>(value: Value): Value {
  touched ||= value === HOLE;
  return value;
}

function mapOf(members: Map<string, CelInput>, cut: boolean): CelInput {
  const [map, visible] = [celMap(members), celMap(members)];
  visible.has = (key) => visible.get(key) !== undefined;
  map.has = (key) => {
    unsure = cut && !visible.has(key);
    return visible.has(key);
  };
  map.get = (key) =>
    handOut(visible.has(key) || !cut ? visible.get(key) : (HOLE as CelValue | undefined));
  if (cut) map.keys = () => [...members.keys(), HOLE].values() as ReturnType<typeof map.keys>;
  if (cut || [...members.values()].some(lackOf)) lacks.set(map, { cut, visible, allVisible: !cut });
  return map;
}

function listOf(items: CelInput[], cut: boolean): CelInput {
  const [list, plain] = [celList(items), celList(items)];
  list.get = (index) =>
    handOut(cut && index >= items.length ? (HOLE as CelValue) : plain.get(index));
  if (items.some(lackOf))
    lacks.set(list, { cut, visible: items.filter((item) => !lackOf(item)), allVisible: false });
  return list;
}

export function withGapsAsCel(value: unknown): CelInput {
  if (isGap(value)) return HOLE;
  if (Array.isArray(value)) return listOf(value.map(withGapsAsCel), value.at(-1) === MORE);
  if (!isObject(value)) return value as CelInput;
  const members = Object.entries(value).map(([key, item]) => [key, withGapsAsCel(item)] as const);
  return mapOf(new Map(members), MORE in value);
}

/** Lists and maps that the condition built itself may hold a gap too. */
function holdsGap(value: unknown): boolean {
  if (lackOf(value)) return true;
  const iterable = typeof value === 'object' && value !== null && Symbol.iterator in value;
  return iterable && [...(value as Iterable<unknown>)].some(holdsGap);
}

function visibleIn(value: CelValue): CelInput {
  const lack = lackOf(value);
  unsure = lack ? !lack.allVisible : holdsGap(value);
  return lack?.visible ?? value;
}

const { DYN } = CelScalar;
const guard = (name: string, fails: (value: CelValue) => boolean): ReturnType<typeof celFunc> =>
  celFunc(name, [DYN], DYN, (value) => {
    if (!fails(value)) return value;
    touched = true;
    throw new Error('the value was not recorded');
  });

export const GAP_FUNCTIONS = [
  guard('@present', (value) => value === HOLE),
  guard('@uncut', (value) => lackOf(value)?.cut === true),
  guard('@whole', holdsGap),
  guard('@sure', (found) => {
    const doubtful = unsure && found !== true;
    unsure = false;
    return doubtful;
  }),
  celFunc('@visible', [DYN], DYN, visibleIn),
];

const LOOKS_AT_THE_OUTSIDE = ['size', '_+_', '_&&_', '_||_', '!_'];

/** Puts a guard before each use of a value. */
export function guardGaps(node: Expr): void {
  childrenOf(node).forEach(guardGaps);
  const { exprKind: kind } = node;
  if (kind.case === 'selectExpr' && kind.value.testOnly) wrap(node, '@sure');
  if (kind.case === 'comprehensionExpr') {
    // Only `all` and `exists` can be settled by some of the elements.
    const start = kind.value.accuInit?.exprKind;
    const quantifies = start?.case === 'constExpr' && start.value.constantKind.case === 'boolValue';
    wrap(kind.value.iterRange, quantifies ? '@present' : '@uncut');
  }
  if (kind.case !== 'callExpr') return;

  const { function: name, args } = kind.value;
  if (name === '@in') {
    wrap(args[0], '@whole');
    wrap(args[1], '@visible');
    wrap(node, '@sure');
  } else if (name === '_?_:_' || name === '_[_]') {
    wrap(args[name === '_[_]' ? 1 : 0], '@present');
  } else if (name !== '@not_strictly_false') {
    for (const operand of childrenOf(node))
      wrap(operand, LOOKS_AT_THE_OUTSIDE.includes(name) ? '@uncut' : '@whole');
  }
}

/** Whether `evaluate` came upon a gap. */
export function watchingGaps<Value>(evaluate: () => Value): [value: Value, touched: boolean] {
  touched = unsure = false;
  return [evaluate(), touched];
}
