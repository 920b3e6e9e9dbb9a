/** A part was left out, or the reader is told to fill it in. */
const GAP = /x{4}|X{4}|[_-](?:xxx|XXX)|\*{3}|\.{3}|…|•|0{8}|#{4}|_{4}|^(.)\1+$/;
const SAYS_SO =
  /redacted|(?<!un)masked|placeholder|change[_ -]?(?:me|this|it)|example|insecure(?!-\S{24})|dummy|^(?:my|some|your)[a-z]*(?:password|secret|token|key)[a-z]*$|[_ -]here$/i;
/** A whole word, or one that runs on into the kind of value: `mock_1` and `yourapikey`, but not `Mockingbird`. */
const LEADS_EXAMPLE =
  /(?:(?:^|[_ .-])(?:your|sample|insert|fake|mock(?:ed)?|invalid|wrong)|(?<![a-z])replace(?:d|me|this|it|with[a-z]*)?)(?:(?![a-z])|[a-z]{0,20}(?:pass|pwd|secret|token|key|cred|auth|hash|user|name|value|string|here|strong))/i;
const STOCK_WORDS =
  'my|the|an?|some|new|old|other|another|test(?:ing)?|demo|fake|mock|dev|default|user(?:name)?|admin|root|guest|db|api|access|refresh|auth|client|pass(?:word|wd|phrase)?|pwd?|secret|token|key|value|string|foo|bar|baz|abc(?:def?)?|xyz|postgres|mysql|redis|none|null|true|false|required|optional|undefined|enabled|disabled|passed|random|deadbeef|cafebabe|strong|secure';
const STOCK = new RegExp(
  `^(?:(?:${STOCK_WORDS})[_ .-]?){1,4}(?:\\d{1,3}|1234(?:5(?:6(?:7(?:890?)?)?)?)?|4321)?$`,
  'i',
);

/** Whether a value only shows where a secret would go, as in documentation and tests. */
export function isExample(value: string): boolean {
  const start = value.slice(0, 100);
  return (
    STOCK.test(start) ||
    SAYS_SO.test(start) ||
    LEADS_EXAMPLE.test(start) ||
    GAP.test(start) ||
    isCounting(start)
  );
}

/** As in `abc123def456`: most characters are in runs that count up or down. */
function isCounting(value: string): boolean {
  let inRuns = 0;
  let run = 1;
  for (let at = 1; at <= value.length; at++) {
    if (Math.abs(value.charCodeAt(at) - value.charCodeAt(at - 1)) === 1) run++;
    else {
      if (run >= 3) inRuns += run;
      run = 1;
    }
  }
  return inRuns >= 0.75 * value.length;
}

/** A long token can hold a word by chance, so this asks for more than `isExample`. A JWT without a signature opens nothing. */
export function isExampleToken(token: string): boolean {
  return (
    isCounting(token.slice(0, 100)) ||
    /x{6}|X{6}|0{12}|[_ -](?:your|YOUR|example|sample|dummy|placeholder)[_-]|[_-](?:here|HERE)$|EXAMPLE|^eyJ.*\.$/.test(
      token,
    )
  );
}
