import type { Response } from 'express';
import { sendScimError } from '../scim/error-answer.js';
import type { Problem } from './problem.js';

const SCIM_PATH = /^\/v1\/tenants\/[^/]+\/scim\/v2(?:\/|$)/i;

/** By the path, since a request can be refused before it has a route. */
export function sendProblem(problem: Problem, response: Response): void {
  if (SCIM_PATH.test(response.req.path)) sendScimError(problem, response);
  else problem.send(response);
}
