import { createHash, timingSafeEqual } from 'node:crypto';
import { z } from 'zod';
import { Problem } from '../http/problem.js';

const sha256 = (text: string): Buffer => createHash('sha256').update(text).digest();

export const csrfTokenOf = (cookie: string): string =>
  sha256(`csrf/${cookie}`).toString('base64url');

export const csrfTokenField = z
  .string()
  .describe('Send it as X-CSRF-Token with every request that is not a GET');

export function requireCsrfToken(session: { csrfToken: string }, given: unknown): void {
  if (typeof given !== 'string' || !timingSafeEqual(sha256(given), sha256(session.csrfToken)))
    throw new Problem(
      'csrf_failed',
      "A change made with a cookie needs the session's csrfToken, in the header X-CSRF-Token.",
    );
}
