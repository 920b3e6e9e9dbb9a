import { clip } from '#libs/base/json';
import { Problem } from '../http/problem.js';

const TAG = /^(?:W\/)?("?)(\d{1,15})\1$/;

/** Throws unless the header is absent, `*`, or names the version in force. */
export function checkIfMatch(header: string | undefined, inForce: number): void {
  if (header === undefined || header.trim() === '*') return;
  const versions = header.split(',').map((tag) => Number(TAG.exec(tag.trim())?.[2]));
  if (versions.some(Number.isNaN))
    throw new Problem(
      'invalid_request',
      `If-Match must be the number of a version, such as ${inForce}, or *. It is ${JSON.stringify(clip(header))}.`,
    );
  if (!versions.includes(inForce))
    throw new Problem(
      'version_mismatch',
      `The policy is now at version ${inForce}, and If-Match names ${clip(versions.join(', '))}. Read it, and apply your change again.`,
    );
}
