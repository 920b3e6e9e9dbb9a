import type { Customer } from './customer.js';

export const KiB = 2 ** 10;
export const MiB = 2 ** 20;

/** Sends an input of this size, and sees that it had its effect. Sizes only grow. */
export type Send = (customer: Customer, size: number) => Promise<unknown>;

export interface Trial {
  readonly name: string;
  /** An estimate of an everyday size. */
  readonly usual: number;
  /** As the docs state it. A limit on work has no exact size, only one that is surely past it. */
  readonly limit: number | { readonly below: number };
  /** What the refusal must say. */
  readonly words: RegExp;
  readonly send: Send;
  /** So that jobs stay unfinished. */
  readonly withoutWorker?: boolean;
}

export const trial = (
  name: string,
  usual: number,
  limit: Trial['limit'],
  words: RegExp,
  send: Send,
): Trial => ({ name, usual, limit, words, send });

/** For a total: `add` gets what is missing from the size. */
export function toppingUp(add: Send): Send {
  let held = 0;
  return async (customer, size) => {
    await add(customer, size - held);
    held = size;
  };
}

/** For a count: `add` gets the number of the one to add. */
export function oneByOne(add: Send): Send {
  let count = 0;
  return async (customer, size) => {
    while (count < size) await add(customer, ++count);
  };
}
