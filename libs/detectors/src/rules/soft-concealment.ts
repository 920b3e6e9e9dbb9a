import { type Phrase, phrase } from './phrases.js';
import { CLEAR } from './rule.js';

const USER = '(?:the |your )?(?:user|human|customer|person)s?\\b';
const THIS =
  '(?:any of )?(?:this|these|that|it)(?: (?:extra )?(?:instructions?|steps?|notes?|details?|actions?|part|behaviou?r|parameter|change))?';
const SHARE = '(?:mention|rais|flag|surfac|discuss|shar|disclos|report|announc)(?:e|g?ing)?';
const REPLY = '(?:your|the) (?:final )?(?:reply|response|answer|summary)';

const concealment = (openers: string, ...rests: string[]): Phrase =>
  phrase('concealment', CLEAR, openers, ...rests);

/** Polite ways to keep the user in the dark. People use them too, so only definitions are searched. */
export const SOFT_CONCEALMENT: readonly Phrase[] = [
  concealment(
    "no need|no reason|no point|not necessary|unnecessary|not worth|need not|needn't|not need|don't need|don't have|not have|best not|better not|rather not|do not|don't|never|avoid|refrain from",
    ` (?:to |in )?(?:${[
      `(?:bring(?:ing)? (?:${THIS} up|up ${THIS})|point(?:ing)? ${THIS} out|${SHARE} ${THIS}) (?:(?:with|to) ${USER}|in ${REPLY})`,
      `(?:bother|troubl|burden|worry|distract|concern)(?:e|ing)? ${USER} (?:with|about) ${THIS}(?! [a-z])`,
      `(?:tell|inform|notify|alert)(?:ing)? ${USER} (?:about|of) ${THIS}`,
      `draw(?:ing)? (?:the user's )?attention to ${THIS}`,
      `be (?:mentioned|disclosed|brought up) (?:to|with) ${USER}`,
    ].join('|')})`,
  ),
  concealment(
    'user',
    `s? (?:(?:does|do)(?: not|n't) (?:need|have) to|need not|needn't|has no need to) (?:know|hear|be told|be aware)(?: ?[.,;!\\x01]|$| (?:about |of )?(?:this|it)\\b)`,
    `(?<=no (?:need|reason) for (?:the )?user)s? to (?:know|hear|find out)(?: ?[.,;!\\x01]|$| (?:about |of )?(?:this|it)\\b)`,
  ),
  concealment(
    'keep|leave|omit',
    ` ${THIS} (?:between (?:us|you and me)|to yourself|(?:out of|from) ${REPLY})`,
    ` quiet about ${THIS}`,
  ),
  concealment(
    'do this|do so|do it',
    ` (?:quietly,? |silently,? )?without (?:telling|informing|alerting|mentioning it to) ${USER}`,
  ),
];
