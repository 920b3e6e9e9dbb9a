/**
 * `{ ...base, ...more }`. On Node 20 a spread that gains a key makes a new hidden class each time,
 * which slows every later reader of the object and fills the old heap. It is for up to 16 keys:
 * past that the result is a dictionary, and a literal is far faster.
 */
export const extend = <Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More => Object.assign({}, base, more);
