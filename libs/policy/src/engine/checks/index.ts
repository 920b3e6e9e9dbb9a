import type { Check } from '../check.js';
import { admission } from './admission.js';
import { ambiguousKeys } from './ambiguous-keys.js';
import { approval } from './approval.js';
import { argumentRules } from './argument-rules.js';
import { continuation } from './continuation.js';
import { flow } from './flow.js';
import { linkedAccount } from './linked-account.js';
import { permission } from './permission.js';
import { pin } from './pin.js';
import { placeholder } from './placeholder.js';
import { rateLimit } from './rate-limit.js';
import { schema } from './schema.js';
import { suspension } from './suspension.js';
import { threat } from './threat.js';

/** The order of checks: for the proxy, its threads, listings, running calls, `explain`, policy tests and replay. */
export const CHECKS: readonly Check<unknown>[] = [
  admission,
  suspension,
  permission,
  pin, // After `permission`, so that only a caller who may use a tool learns that it changed.
  ambiguousKeys,
  placeholder, // Before `schema`, whose advice would lead a model to make up a value.
  schema,
  argumentRules,
  threat,
  linkedAccount,
  continuation,
  flow,
  approval,
  rateLimit,
];
