import type { RequestHandler } from 'express';
import { unexpectedHostOrOrigin, type Config } from '#libs/platform/config';
import { Problem } from './problem.js';
import { sendProblem } from './send-problem.js';

export function admitRequest(config: Config): RequestHandler {
  return (request, response, next) => {
    response.set({
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
    });
    const objection = unexpectedHostOrOrigin(request.headers, config);
    if (objection)
      sendProblem(
        new Problem('host_not_allowed', `The request was refused: ${objection}.`),
        response,
      );
    // PostgreSQL's text has no NUL, so no name can match.
    else if (request.path.includes('%00'))
      sendProblem(new Problem('not_found', 'No name has a NUL in it.'), response);
    else next();
  };
}
