import type { RequestHandler } from 'express';
import { unexpectedHostOrOrigin, type Config } from '#libs/platform/config';
import { Problem } from './problem.js';

export function admitRequest(config: Config): RequestHandler {
  return (request, response, next) => {
    response.set({
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
      'x-frame-options': 'DENY',
    });
    const objection = unexpectedHostOrOrigin(request.headers, config);
    if (objection)
      new Problem('host_not_allowed', `The request was refused: ${objection}.`).send(response);
    // PostgreSQL's text has no NUL, so no name can match.
    else if (request.path.includes('%00'))
      new Problem('not_found', 'No name has a NUL in it.').send(response);
    else next();
  };
}
