import { isSensitiveName } from './sensitive-name.js';

export const REDACTED = '[redacted]';

/** Secrets that their own shape gives away. Each starts with a literal, so the search is linear. */
const SHAPES: readonly (readonly [kind: string, shape: RegExp])[] = [
  ['aws_key', /(?:AKIA|ASIA)[A-Z\d]{16}\b/],
  ['gatehouse_key', /gh[kci]_[\w-]{64}/],
  ['github_token', /(?:gh[pousr]_|github_pat_)[\w-]{20,300}/],
  ['google_key', /(?:AIza|ya29\.|GOCSPX-)[\w-]{20,2000}/],
  ['slack_token', /(?:xox[abeprs]-|xapp-)[\w-]{20,300}|hooks\.slack\.com\/services\/[\w/]{30,100}/],
  ['stripe_key', /(?:sk_live_|sk_test_|rk_live_|rk_test_|whsec_)\w{16,300}/],
  [
    'api_key',
    /(?:sk-|glpat-|npm_|hf_|gsk_|xai-|pplx-|shpat_|dop_v1_|pypi-AgE|hvs\.|lin_api_|sbp_|ntn_|tvly-|dckr_pat_|ATATT|AGE-SECRET-KEY-|gl(?:rt-|dt-|sa_)|shp(?:ss|ca|pa)_|sb_secret_|sq0(?:atp|csp)-|sntry[su]_|nvapi-|figd_|PMAK-|xkeysib-|pscale_(?:tkn|pw)_|tskey-)[\w-]{20,300}|SG\.[\w-]{16,32}\.[\w-]{30,64}/,
  ],
  ['jwt', /eyJ(?<![_-]eyJ)[\w-]{8,2000}\.[\w-]{8,8000}\.[\w-]{0,2000}/],
  ['authorization', /(?:Bearer|Basic) (?=[a-zA-Z]{0,200}[\d._~+/=-])[\w.~+/=-]{12,4000}/],
];

/** The start of a word, or the end of an escape such as `\n` or `%20` in text that is encoded again. */
const START = /\b|_|\\[nrt]|%[23][\dA-F]/.source;
/** The first three characters of every shape. */
const OPENER =
  /A[KSITG][IzAE]|gh[kcipousr]|git|ya2|GOC|x(?:ox|ap|ai)|hoo|[sr]k[_-]|whs|gl[prds]|npm|hf_|gsk|ppl|shp|dop|pyp|hvs|lin|sbp|ntn|tvl|dck|sb_|sq0|snt|nva|fig|PMA|xke|psc|tsk|SG\.|eyJ|Bea|Bas/
    .source;
/** It takes the opener and then steps back, as the engine cannot skip ahead to a lookahead. */
const TOKEN = new RegExp(
  `(?:${START})(?:${OPENER})(?<=(?=(?:${SHAPES.map(([, { source }]) => `(${source})`).join('|')}))...)`,
  'g',
);
export const KEY_HEADER = /-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/;
const PRIVATE_KEY = new RegExp(`${KEY_HEADER.source}[^]*?(?:-----END [A-Z\\d ]{0,60}-----|$)`, 'g');
// eslint-disable-next-line no-control-regex
export const PASSWORD_IN_URL = /(:\/\/[^\s:/@"\x01\x02]{0,100}:)([^\s/"\x01\x02]{1,200})@/g;

export function forEachToken(
  text: string,
  visit: (kind: string, token: string, at: number) => void,
): void {
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const shape = match.slice(1).findIndex(Boolean);
    const token = match[shape + 1] ?? match[0];
    const start = TOKEN.lastIndex - 3;
    TOKEN.lastIndex = start + token.length;
    visit(SHAPES[shape]?.[0] ?? 'api_key', token, start);
  }
}

function redactTokens(text: string): string {
  let result = '';
  let copied = 0;
  forEachToken(text, (_kind, token, at) => {
    result += text.slice(copied, at) + REDACTED;
    copied = at + token.length;
  });
  return result + text.slice(copied);
}

type Mask = (secret: string) => string;

const NAME_BEFORE_VALUE = /(?<![\w-])([\w-]{2,60})\\?["']?[ \t]{0,3}[=:][ \t]{0,3}/g;
const VALUE = /\\?"[^"\n]{1,2000}"?|'[^'\n]{1,2000}'?|(?:(?:Bearer|Basic) )?[^\s"'&;,]{1,2000}/y;

/**
 * Replaces what looks like a secret, by its own shape or by the name before it. Best effort.
 * It is for records, where too much is the smaller harm, so example values go too.
 */
export function redactText(text: string, mask: Mask = () => REDACTED): string {
  const inUrl = (_all: string, lead: string, password: string): string =>
    `${lead}${mask(password)}@`;
  return redactAssignments(
    redactTokens(text.replace(PRIVATE_KEY, mask)).replace(PASSWORD_IN_URL, inUrl),
    mask,
  );
}

function redactAssignments(text: string, mask: Mask): string {
  if (!text.includes('=') && !text.includes(':')) return text;
  let result = '';
  let copied = 0;
  for (const { 0: lead, 1: name = '', index } of text.matchAll(NAME_BEFORE_VALUE)) {
    if (index < copied || !isSensitiveName(name)) continue;
    VALUE.lastIndex = index + lead.length;
    if (!VALUE.test(text)) continue;
    result +=
      text.slice(copied, index + lead.length) +
      mask(text.slice(index + lead.length, VALUE.lastIndex));
    copied = VALUE.lastIndex;
  }
  return result + text.slice(copied);
}
