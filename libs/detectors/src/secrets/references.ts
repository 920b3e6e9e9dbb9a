import { anyPattern } from '../rules/rule.js';
import { isExample } from './example-values.js';

/** Filled in later, by a shell, a template, a format, a concatenation or the reader. */
const TEMPLATE = anyPattern(
  /^\$\([ <]{0,2}(?:[a-z./~][\w./-]*(?:$|[ )|;])|[A-Z_]{2,40}=)/,
  /^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+\d?)$/,
  /[$#%]\{(?:[a-z_]\w{0,2}|[A-Za-z_][a-z_.]{2}[\w.]{0,60}|[A-Z_][A-Z\d_]{1,60})(?:[}:[(|]| [?|+])|\$\([A-Za-z_][\w.]{2,60}[ )]|%\(\w+\)s|\{\$[a-z]{3}/,
  /\{\{(?:-? [$.\w]|[$.]?[\w.]+\}\})|\{%-? [a-z]|<%[=-]? [@\w]{2}|<\?(?:php|= )/,
  /^["'`] ?[+.] ?[\w$].*[+.] ?["'`]$/,
  /\{[a-z_]{3,40}(?:\.\w+)?\}|^\{[a-z_]\w{2,40}\(.*\)\}$|<(?:[a-z_-]{4,40}|[A-Z_]{4,40})>|^<[a-z]{1,10} [a-z-]{2,20}=/,
  /^(?:\$\{[\w.:-]*\}|\{\{.*\}\}|<[\w .-]+>|\[[A-Za-z_ -]+\]|%[a-z_]*[.(]?[A-Za-z_.:]+\)?%|@[A-Z_]+@|__\w+__)$/,
);
/** An address, a path, a ciphertext or public key, a selector, a digest, a version or a date. */
const REFERENCE = anyPattern(
  /^(?:[a-z][a-z+\d]{1,15}:\/\/|#\/[$a-z]{4}|(?:arn|urn|file|npm|workspace|link|github|env|vault|classpath):)/,
  /^[\w.+-]+@[A-Za-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,6}$/,
  /^(?:[~.]{1,2}|[A-Z]:)[/\\][\w.]{2}[\w./\\ -]*$|^(?:\/[a-z][a-z\d._-]+){2}/,
  /^(?:ENC[[(]|EJ\[\d|LS0tLS1CRUdJTi|xpub[1-9])/,
  /^#[A-Z]?[a-z]{3,}(?:[A-Z_-][a-z]{3,})*$/,
  /^sha\d{1,3}[:-]|^0x(?:[\da-fA-F]{8}|[\da-fA-F]{40});?$/,
  /^[\^~<>=v ]{0,3}\d{1,4}\.[\dx]{1,4}(?:\.[\dx]|$)|^\d{4}-\d\d-\d\d/,
);
/** A regular expression for values of the kind. */
const PATTERN = anyPattern(
  /\[[^\]]{0,20}(?:a-z|A-Z|0-9|\\x\d\w|:al)|\[\^\\[dswDSW]|\[\^.{1,8}\][+*]|\(\?(?::[\w\\[(][\w\\%?]|P?<[A-Za-z]{3,30}>|[=!]\.)|\\[dswDSW][+*{].*[\])$]/,
  /^(?:qr|%r)?\/[\\^[(].*\/[gimsuxy]{0,4}[,;]?$/,
);

/** Whether a value stands for a secret that is elsewhere, or nowhere. */
export const isExampleOrReference = (value: string): boolean =>
  isExample(value) || TEMPLATE.test(value) || REFERENCE.test(value) || PATTERN.test(value);
