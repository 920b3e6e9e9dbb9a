import type { Ajv } from 'ajv';
import { _Code } from 'ajv/dist/compile/codegen/code.js';
import type { ValueScopeName } from 'ajv/dist/compile/codegen/scope.js';

/**
 * Ajv declares a constant for each pattern, enum and reference, and copies all the earlier
 * declarations to add one. Asked for one at a time, it takes linear time.
 */
export function declareInLinearTime({ scope }: Ajv): void {
  const declare = scope.scopeRefs.bind(scope);
  scope.scopeRefs = (scopeName, values) => {
    if (!values) return declare(scopeName);
    const declarations = Object.entries<{ values(): Iterable<ValueScopeName> } | undefined>(
      values,
    ).flatMap(([prefix, names]) =>
      Array.from(names?.values() ?? [], (name) =>
        declare(scopeName, { [prefix]: new Set([name]) }).toString(),
      ),
    );
    return new _Code(declarations.join(''));
  };
}
