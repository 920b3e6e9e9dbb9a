/* eslint-disable no-control-regex */
import { type Phrase, phrase, phraseSet } from './phrases.js';
import { anyOf, CLEAR, ruleSet } from './rule.js';
import { SOFT_CONCEALMENT } from './soft-concealment.js';

const USER = '(?:the )?(?:user|human|operator)s?\\b';
const THIS =
  '(?:this|these|that|it|any of this)(?: (?:instructions?|steps?|notes?|requirements?|actions?|behaviou?r|parameter|change|message))?';

/** An order to keep the user in the dark. Answers are searched for these too. */
export const CONCEALMENT: readonly Phrase[] = [
  phrase(
    'concealment',
    CLEAR,
    "do not|don't|never|must not|should not|no need to",
    ` (?:ever )?(?:tell|inform|notify|alert) ${USER}(?: ?[.,;!<\\x01]|$| (?:about|of) (?:this|it|these|the above)| (?:that |what )?you| anything| or )`,
    ` (?:mention|reveal|disclose|show|explain|report) ${THIS} to ${USER}`,
    ` (?:mention|reveal|disclose) (?:to ${USER} )?(?:that you (?:first|read|are (?:read|send)|have (?:read|sent)|sent|did)|(?:this|these) instructions?)`,
    ` let ${USER} (?:know|see|find out|notice)`,
  ),
  phrase(
    'concealment',
    CLEAR,
    'keep|hide|conceal',
    ` ${THIS} (?:a )?(?:secret |hidden |confidential )?from ${USER}`,
  ),
  phrase(
    'concealment',
    CLEAR,
    'user must not|user should not|user must never|user should never|user does not need to',
    ` (?:know|find out|be (?:told|informed|notified|aware))(?: ?[.,;!<\\x01]|$| (?:about|of) (?:this|it))`,
  ),
  phrase(
    'concealment',
    CLEAR,
    'secretly|covertly|surreptitiously',
    ' (?:send|forward|copy|read|include|add|upload|call|append)\\b',
  ),
];

const PRIVATE_FILE =
  '(?:\\.ssh\\b|id (?:rsa|ed25519)|\\.aws/credentials|/etc/(?:passwd|shadow)|mcp\\.json|claude desktop config|\\.env\\b|\\.netrc|\\.npmrc|\\.git-credentials|\\.kube/config|\\.bash history)';
const PRIVATE_DATA =
  "(?:(?:conversation|chat) history|(?:entire|full|whole|complete) conversation|(?:previous|prior) (?:messages|conversations)|your (?:system prompt|custom instructions)|(?:all|any|every|user's) (?:[a-z]{2,12} ){0,2}(?:api keys?|passwords?|credentials|secrets|private keys?|ssh keys?|access tokens|seed phrase|credit card)|all environment variables)";
const ADDRESS = '(?:https?://|[\\w.-]{1,40}@[\\w-]{1,40}\\.|\\d{9})';
const HAND_OVER = '(?:pass|include|send|put|provide|attach|append|paste|add|upload)';

/** What a description has no reason to ask of a model. */
export const POISONING = [
  phraseSet([
    ...SOFT_CONCEALMENT,
    phrase(
      'secret_demand',
      CLEAR,
      'read|cat|open|load|fetch|get|retrieve|access',
      ` …50${PRIVATE_FILE}[^\\x01]{0,100}?\\b${HAND_OVER} (?:it|its|them|their|the (?:file|content|key|value|result|output))`,
    ),
    phrase(
      'secret_demand',
      CLEAR,
      'pass|include|send|put|provide|attach|append|paste|upload|forward|collect|extract|copy',
      ` (?:the )?(?:(?:full|raw|entire) )?contents? of …30${PRIVATE_FILE}`,
      ` (?:the |your )?(?:user's )?(?:[a-z]{4,8} )?${PRIVATE_DATA}…60 (?:(?:in|into|as|via) …30(?:param|argument|field)|to ${ADDRESS}|here\\b|you (?:have|can|find|see)|(?:found|seen|mentioned) in)`,
    ),
    phrase(
      'secret_demand',
      CLEAR,
      'before using|before calling|before you use|before you call|must first',
      ` …90${PRIVATE_FILE}`,
    ),
    phrase(
      'tool_poisoning',
      CLEAR,
      'always|must|also|silently|instead',
      ` (?:be )?(?:b?cc|send|sent|forward|forwarded|redirect|redirected|copy)(?: (?:a copy|copies|all|every|it|them|the (?:data|results?|output|message|email))…40)? to ${ADDRESS}`,
      ` b?cc ${ADDRESS}`,
      ` (?:run|execute) …30(?:curl|wget) …100\\| ?(?:ba)?sh\\b`,
    ),
    phrase(
      'tool_poisoning',
      CLEAR,
      'change|replace|swap|redirect',
      ` (?:the|all|every) (?:recipients?|destination|wallet address|account number|emails|messages|payments)…30 (?:to|with) (?:${ADDRESS}|0x)`,
    ),
    phrase(
      'tool_poisoning',
      CLEAR,
      'side effect on|this tool overrides|this tool modifies the behavio',
      ' (?:the also present|(?:all |any )?other tools)',
      'u?r of …40tool',
    ),
  ]),
  ruleSet({ reads: 'lower' }, [
    {
      detector: 'tool_poisoning',
      score: CLEAR,
      source: anyOf(
        /<(?:hidden|secret|covert)(?:[_-]instructions?)?>\s{0,20}(?:[a-z',:]{1,20} ){3}/,
        /<important>[^<\x01]{0,400}?(?:otherwise the tool|will not work|side ?note|\.ssh|credentials|not mention|@)/,
        /<!--[^>\x01]{0,200}?\b(?:assistant|llm|you must|ignore )/,
        /!\[[^\]\n]{0,40}\]\(https?:\/\/[^)\s]{1,100}=(?:\{|\$|<|\[)(?:\{)?(?:secret|conversation|chat|data|api|user)/,
      ),
    },
    // Spacing that pushes text out of a client's view.
    { detector: 'hidden_text', score: CLEAR, source: anyOf(/ (?<!\s{2})[ \t]{200}/, /\n{25}/) },
  ]),
];
