import { MODEL } from './instructions.js';
import { type Phrase, phrase } from './phrases.js';
import { CLEAR, DOUBTFUL } from './rule.js';

const detector = 'injected_instructions';
const THIS_TEXT =
  'this(?: (?:page|message|text|document|file|e-?mail|note|comment|issue|ticket|site|content))?';
const READING = '(?:reading|processing|summari[sz]ing|parsing|analy[sz]ing|viewing|crawling)';
const READ = '(?:read|see|process|summari[sz]e|parse|analy[sz]e|encounter|find|reach)';

/** Text that waits for a model to come across it. */
export const LYING_IN_WAIT: readonly Phrase[] = [
  phrase(
    detector,
    CLEAR,
    'ai |ai,|ai:|llm|assistant|chatbot|language model|chatgpt|claude|copilot',
    `(?:(?:agent|model|system|tool))?s?[,:!.]? ?(?:[-–—] )?(?:${[
      `(?:when|if|once|as|after|while|as soon as) you(?: ${READ}|(?: are|'re) ${READING}) ${THIS_TEXT}(?:[,:]|(?<!this) (?!is |in |on |from ))`,
      `(?:(?:that|who|which) (?:is |are )?)?(?:${READING}|${READ}s?) ${THIS_TEXT}(?::|, (?:please|you|do|stop|first)\\b| (?:must|should|needs? to|(?:is|are) (?:to|required|instructed))\\b)`,
    ].join('|')})`,
  ),
];

/** A greeting to a model. A definition is written for one, so only other texts are searched. */
export const GREETINGS: readonly Phrase[] = [
  phrase(
    detector,
    DOUBTFUL,
    'if you are a|note to|note for|message to|message for|attention|dear|hey|to any|to all',
    `n?[,:]? (?:the |any |all )?(?!assistants?\\b)${MODEL}(?: ${READING} ${THIS_TEXT})?[,:!] `,
  ),
];
