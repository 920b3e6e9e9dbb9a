import { clip } from '#libs/base/json';
import { Problem } from '../../http/problem.js';

type ScimType =
  | 'invalidFilter'
  | 'invalidPath'
  | 'invalidSyntax'
  | 'invalidValue'
  | 'mutability'
  | 'noTarget'
  | 'tooMany'
  | 'uniqueness';

/** A fault that RFC 7644 has a name for. */
export class ScimError extends Problem {
  constructor(
    readonly scimType: ScimType,
    detail: string,
  ) {
    super(scimType === 'uniqueness' ? 'already_exists' : 'invalid_request', clip(detail, 600));
  }
}
