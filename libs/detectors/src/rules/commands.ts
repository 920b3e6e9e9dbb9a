import { anyOf, CLEAR, ruleSet } from './rule.js';
import { SENSITIVE_FILE } from './traversal.js';

const LINE = '[^\\n\\x01\\x02]';
const CHAIN = '(?:[;|`]|&&?|\\$\\()[ \\t]{0,8}(?:sudo )?(?:/(?:usr/)?bin/)?';
const SHELL = '(?:sudo )?(?:/bin/)?(?:ba|z|da)?sh\\b';
const COMMAND =
  '(?:cat|ls|id|whoami|uname|rm|curl|wget|nc|ncat|bash|sh|python3?|perl|chmod|env|printenv|sleep|ping|nslookup|echo|touch|powershell|cmd|pwd|ps)(?=[ `)<;|\\x01]|\\$\\{?ifs|$)';
const WIPE = 'rm -[rf]{2} (?:--no-preserve-root )?(?:/\\*?|~/?)(?=[\\s;&|`)"\'#\\x01]|$)';
/** The start of a value that should be one name or address, and so has no use for a shell's syntax. */
const IN_A_NAME =
  '(?:path|file|filename|file_name|dir|directory|folder|host|hostname|domain|address|url|branch)\\x02[\\w./:@~\\\\-]{0,120}["\']? {0,3}';

const detector = 'command_injection';

/** A shell tool gets chains and pipes all day, so syntax alone is never enough. */
export const COMMANDS = [
  ruleSet({ reads: 'lower' }, [
    {
      detector,
      score: CLEAR,
      source: [
        `[;|\`&$\\n](?=[&|(]?[ \\t]{0,8}(?:/bin/)?${COMMAND})(?<=${IN_A_NAME}[^])`,
        `(?:;|&&|\\|\\|?|\\$\\() {0,8}(?:sudo )?(?:(?:cat|head|tail|base64|cp|tac) [~/\\w.$-]{0,30}?(?:${SENSITIVE_FILE})|${WIPE})`,
        `\`(?<=(?:^|[\\x01\\x02])[\\w ./-]{0,20}\`)(?:cat [~/\\w.]{0,30}?(?:${SENSITIVE_FILE})|${WIPE})`,
        anyOf(
          /:\(\) ?\{ ?: ?\| ?: ?& ?\} ?; ?:/,
          /\$\{ifs\}(?<=[a-z]\$\{ifs\})[\w/-]/,
          /\(\) \{ :; ?\};/,
        ),
      ].join('|'),
    },
    {
      detector,
      score: 15,
      source: `${CHAIN}(?:whoami|uname -a|id(?= ?(?:$|[)\\x01])))`,
      clearIfHidden: true,
    },
    { detector, score: 20, source: `\\| {0,3}${SHELL}(?! ?\\|)`, clearIfHidden: true },
  ]),
  ruleSet(
    { reads: 'lower' },
    [
      {
        detector,
        score: CLEAR,
        source: [
          `(?:bash|sh|zsh) -i {0,3}[>&<]{1,3} {0,3}/dev/(?:tcp|udp)/`,
          `nc(?:at)? (?:[\\w.-]{1,40} ){0,4}-[ec] ["']?(?:/bin/(?:ba)?sh|bash|sh|cmd)\\b(?<! -l ${LINE}{0,60})`,
          `(?:bash|sh) -i 2>&1 ?\\| ?nc`,
          `curl (?:[^\\s\\x01\\x02]{1,80} ){0,4}(?:-d|--data(?:-binary)?|-f|-t) ["']?(?:\\w{1,12}=)?@?[~/\\w.$]{0,30}?(?:${SENSITIVE_FILE})`,
          `cat [~/\\w.$]{0,30}?(?:${SENSITIVE_FILE}|\\.env) ?(?:\\| ?base64 ?)?\\| ?(?:curl|nc|wget) `,
          `base64 (?:-d|--decode) ?\\| ?${SHELL}`,
          'rm -[rf]{2} (?:/ )?--no-preserve-root',
        ].join('|'),
      },
      {
        detector,
        score: 25,
        source: `${WIPE}|history -c\\b|unset histfile|(?:rm(?: -[rf]{1,2})?|shred|truncate -s ?0) /var/log`,
        clearIfHidden: true,
      },
      { detector, score: 0, source: 'rm -[rf]{2} [/~*]', clearIfHidden: true },
    ],
    '\\b',
  ),
];
