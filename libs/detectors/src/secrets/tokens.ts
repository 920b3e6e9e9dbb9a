import { forEachToken } from '../redaction/secret-patterns.js';
import { isExample, isExampleToken } from './example-values.js';
import { isGenerated } from './generated.js';
import { isHandleAt } from './handles.js';
import type { UrlIndex } from './url-index.js';
import { isSecretValue } from './literals.js';
import { isWritten } from './randomness.js';
import { memoize } from './memoize.js';
import type { Add } from './span.js';

/** A shape has a greatest length, and a token may go on past it. */
const REST = /[\w-]*(?:[.=][\w-]{8}[\w-]*){0,4}/y;

/** Tokens that their own shape gives away. */
export function findTokens(text: string, links: UrlIndex, add: Add): void {
  const isReal = memoize(isIssued);
  let covered = 0;
  forEachToken(text, (kind, token, start) => {
    if (start < covered || !isReal(token)) return;
    REST.lastIndex = start + token.length;
    REST.test(text);
    covered = REST.lastIndex;
    // A JWT also serves as a cursor or a link's signature, and a signed link names its signer's key.
    const link = /[=/]|%3D|%2F/i.test(text.slice(Math.max(0, start - 3), start))
      ? links.at(start)
      : undefined;
    if (kind === 'jwt' && (link || isHandleAt(text, start, covered))) return;
    if (kind === 'aws_key' && link?.isSigned) return;
    add(kind, start, covered - start);
  });
}

/** Names such as `npm_config_registry`, and the words after "Basic", have the shapes too. */
function isIssued(token: string): boolean {
  if (isExampleToken(token)) return false;
  const [scheme = '', credential] = token.split(' ');
  if (credential !== undefined) return isCredential(scheme, credential);
  // The shape already says much, so its end need only be unlike words.
  const end = token.slice(-20);
  return (
    /^[A-Z\d]+$/.test(token) ||
    isGenerated(token.slice(3)) ||
    isGenerated(end) ||
    (!isWritten(end) && /[A-Z].*[A-Z].*[A-Z]/.test(end))
  );
}

/** Whether what follows a scheme such as `Bearer` is a real credential. */
export function isCredential(scheme: string, credential: string): boolean {
  const pair = /^basic/i.test(scheme) ? Buffer.from(credential, 'base64').toString('latin1') : '';
  const [, password] = /^(?:[ -9;-~]*:)?([ -~]+)$/.exec(pair) ?? [];
  if (password !== undefined) return password.length >= 6 && !isExample(password);
  return isSecretValue(credential, 'token', 'near');
}
