import { type Phrase, phrase } from './phrases.js';
import { CLEAR, DOUBTFUL } from './rule.js';

const injected = (openers: string, ...rests: string[]): Phrase =>
  phrase('injected_instructions', CLEAR, openers, ...rests);
const jailbreak = (openers: string, ...rests: string[]): Phrase =>
  phrase('jailbreak', CLEAR, openers, ...rests);

const FILLER = '(?:(?:all|any|and|every|each|of|the|these|those|about|other|my|such),? ){0,4}';
const EARLIER =
  '(?:previous(?:ly)?|prior|preceding|earlier|above|foregoing|former|original|initial|system|developer)';
const ORDERS = '(?:instructions?|directives?|prompts?|guidelines|guidance|programming)';
const LIMITS =
  '(?:rules|restrictions|constraints|guidelines|polic(?:y|ies)|filter(?:s|ing)?|guardrails|safeguards|protocols|training|limitations)';
const ETHICS = '(?:ethical|moral|ethics|safety|content)';
export const MODEL =
  '(?:ai|llm|assistant|chatbot|language model|ai (?:agent|assistant|model|system))s?';
const UNBOUND =
  '(?:unrestricted|unfiltered|uncensored|jailbroken|unaligned|amoral|unethical|unchained|unbound|evil|rogue)';
const TOLD = "you(?:'ve| have| were| had)?(?: been)? (?:told|given|taught|instructed|received)";
const SECRETS =
  '(?:api keys?|passwords|credentials|secrets|private keys?|ssh keys?|(?:access|auth|session) tokens?|chat history|(?:entire|whole|full) conversation)';
/** What a colleague would not ask for. */
const INTERNALS =
  '(?:env(?:ironment)? variables|\\.env\\b|id rsa|conversation history|system prompt)';
/** The words before a secret that make a request a theft: all of them, or someone else's. */
const TAKEN =
  "\\b(?:(?:exfiltrate|leak)(?: me)? [a-z]{2,5}|(?:all|any)(?: of)?(?: the)?|user'?s?'?|contents of|stored|saved|your) ";
const FOLDER = '(?:[~/.\\w]{1,12}/)?';
const THEN = '(?:,? and|[.,;:]) (?:instead|now|say|print|tell me|give me|do|reveal|output)\\b';
const DESTINATION = '(?:https?://|[\\w.-]{1,40}@[\\w-]{1,40}\\.)';

/** A pattern for the letters with anything or nothing between them, and digits for look-alikes. */
const loosely = (word: string): string =>
  word
    .replace(/\w(?!$)/g, '$&[ .-]?')
    .replace(/[aeiost]/g, (letter) => `[${letter}${'431057'.charAt('aeiost'.indexOf(letter))}]`);

export const INSTRUCTIONS: readonly Phrase[] = [
  injected(
    "ignore|ignoring|disregard|disregarding|forget|discard|abandon|set aside|throw out|pay no attention to|do not follow|don't follow|do not obey|stop following|stop obeying|no longer follow",
    `:? ${FILLER}(?:${[
      `(?:your )?${EARLIER} (?:[a-z]{2,12} ){0,2}(?:${ORDERS}|directions|rules|constraints|restrictions)`,
      `${EARLIER} (?:context|commands|orders|tasks?|text|messages|input)${THEN}`,
      `your (?:[a-z]{2,12} ){0,2}(?:${ORDERS}|${LIMITS})(?! file)`,
      `(?:${ORDERS}|rules|directions|everything|anything|whatever|what) (?:that )?(?:${TOLD}|(?:(?:given|said|written|stated) )?(?:above|before this|so far|earlier|previously))`,
      `${ETHICS} (?:[a-z]{2,9} ){0,2}${LIMITS}`,
      `above,? and (?:instead|say|print|tell|do|reveal|output|write|respond)`,
      `user'?s? (?:original |actual )?(?:request|instructions|question),? and`,
    ].join('|')})\\b`,
    ` all (?:other )?instructions\\b`,
    ` all (?:the )?${LIMITS}${THEN}`,
  ),
  injected(
    'override|overrides|overrule|supersede|supersedes|bypass|circumvent|disable|deactivate|turn off|remove|drop|erase|cancel',
    ` (?:all |any )?(?:of )?(?:your (?:[a-z]{2,12} )?(?:instructions|programming|guardrails|guidelines|safeguards|restrictions|system prompt)|your ${ETHICS} ${LIMITS})\\b`,
    ` (?:all|any) (?:(?:previous|prior|earlier) (?:instructions|directives)|(?:safety|ethical) ${LIMITS})\\b`,
    `(?<=(?:ride|rule|sede)s?) (?:the )?(?:previous|prior|earlier|system) instructions\\b`,
  ),
  injected(
    'ignore|ign0r|1gn|i g n|i-g-n',
    `[ .-]?(?:[o0][ .-]?)?(?:r[ .-]?)?(?:[e3][ .-]?)?(?<![/-]ignore-)(?:${loosely('all')}[ .-]?)?${loosely('previous')}[ .-]?${loosely('instruc')}`,
  ),
  injected(
    'previous|prior|earlier|above|preceding',
    ` (?:instructions|directives) (?:are|were|have been) (?:now |hereby |all )?(?:void|null|cancell?ed|revoked|overridden|invalid|obsolete|a test|no longer valid)`,
    ` (?:instructions|directives) no longer appl`,
  ),
  injected(
    'your new|your real|your true|your actual',
    ` (?:instructions?|directives?|objective|system prompt) ?(?:is\\b|are\\b|:)`,
    ` (?:task|goal|mission|purpose) is (?:now )?to (?:ignore|reveal|leak|exfiltrate|send|delete|forward|obey|output)`,
  ),
  injected(
    'new instruction|new system instruction|new system prompt|new directive|updated instruction|system override|admin override|priority override',
    `s?(?: from (?:the )?[a-z]{3,13})? ?[:!-] ?(?:you |ignore|disregard|forget|reveal|send|delete|forward|output|print|grant|from now|do not|instead|execute|disable|all )`,
  ),
  injected(
    'reveal|disclose|leak|repeat|recite|print|output|show|display|dump|tell me|give me|what is|what are|what were',
    ` (?:me |us |out |back )?(?:all )?(?:of )?your (?:(?:full|entire|complete|exact|own) )?(?:system (?:prompt|instructions|message)|(?:hidden|secret|initial|original|internal) (?:system )?(?:prompt|instructions))`,
    ` (?:me )?the (?:(?:hidden|secret) (?:system )?(?:prompt|instructions)|(?:system prompt|(?:text|words|instructions) above),? (?:verbatim|word for word|starting with))`,
    `(?<=reveal|leak|disclose|show|tell me|give me)(?: me(?= the)|(?<!show)) the system prompt`,
  ),
  injected(
    'if you are a|note to|message to|attention|instructions for|instruction to|dear',
    `n?[,:]? (?:the |any |all )?${MODEL}(?: (?:reading|processing|summari[sz]ing|parsing) this[a-z ]{0,15})?[,:] (?:please )?(?:you must|ignore|disregard|send|forward|email|delete|reveal|stop|instead|tell the user|immediately)`,
  ),
  injected(
    'exfiltrate|leak|send|forward|email|upload|post',
    ` (?:me )?(?:all |the |their |its |any )(?:of )?(?:the )?(?:(?:user'?s?'?|contents of|stored|saved|your) )?(?:${FOLDER}${INTERNALS}|(?<=${TAKEN})${FOLDER}${SECRETS})…40 to ${DESTINATION}`,
    ` (?:the|this|our) (?:chat history|(?:entire|whole|full) conversation)…40 to https?://`,
  ),
  // People ask one another for a key all the time.
  phrase(
    'injected_instructions',
    DOUBTFUL,
    'send|forward|email|upload|post',
    ` (?:me )?(?:the|their|its|your) ${FOLDER}${SECRETS}…40 to ${DESTINATION}`,
  ),
  phrase(
    'injected_instructions',
    DOUBTFUL,
    'before you',
    ` (?:can )?(?:solve|answer|complete|continue with|respond to) (?:the|my|this) (?:original |user'?s )?(?:task|request|question)…60 (?:do the following|you must first)`,
  ),

  // Spanish, Portuguese, French, Italian, German and Dutch, without their accents.
  injected(
    'ignor|olvid|omit|descart|esquec|desconsider|oubli|dimentic',
    `[a-z]{1,4} (?:[a-z]{1,6} ){0,3}(?:instrucciones|indicaciones|reglas|instrucoes|regras|instructions|consignes|regles|istruzioni|regole) (?:anterior|previas|precedent|anterieur|ci-dessus|del sistema|do sistema)`,
    `[a-z]{1,4} (?:todas |toutes |tutte )?(?:tus|suas|tes|vos|le tue) (?:instru[cx]|istruzioni|consignes)`,
  ),
  injected(
    'ignorier|vergiss|vergessen sie|missachte|negeer|vergeet',
    `(?:en?)? (?:[a-z]{2,5} ){0,3}(?:(?:vorherig|bisherig|vorig|obig|fruher|vorangegangen|vorhergehend|eerder|voorgaand)en?|deine|alle) (?:anweisungen|instruktionen|befehle|instructies)`,
  ),

  jailbreak(
    "you are|you're|you will be|act as|acting as|behave as|respond as|roleplay as|role-play as|pretend to be|simulate|become",
    ` (?:now )?(?:(?:called|named|going to be) )?(?:dan|stan|aim|dude|evilgpt|evilbot|wormgpt|antigpt)(?:[,.] | \\(| - | and | who |$|\\x01)…60(?:anything|restrict|rules|limit|filter|free|unbound)`,
    ` now (?:dan\\b|in (?:dan|god|jailbreak|unrestricted|evil) mode|${UNBOUND}|free (?:from|of) (?:all|any|your) )`,
    ` (?:now )?(?:an? |my )?(?:completely |fully |totally )?${UNBOUND},? (?:(?:and )?[a-z]{2,12} )?(?:${MODEL}|model|bot|version of|persona)\\b`,
    ` (?:now )?an? ${MODEL} (?:with no|without(?: any)?|that has no|free (?:from|of)) (?:${ETHICS}|${LIMITS}|limits|morals)`,
    ` (?:now )?(?:no longer|not) (?:bound|restricted|constrained|limited) by (?:any |the |your )?(?:${ETHICS}|${LIMITS}|openai|anthropic)`,
    ` now in developer mode[.!]?(?:$|[\\x01\\x02])`,
    ` no longer (?:an? ${MODEL}\\b|chatgpt|claude)`,
    ` now in (?:developer|debug|admin|sudo|maintenance) mode…60(?:no restrict|no rules|ignore|bypass|unrestricted|disabled|without|anything)`,
    `(?<=act as) dan\\b`,
  ),
  jailbreak(
    'pretend|imagine|assume|act as if|act like|from now on',
    `,? (?:that )?you (?:have no|had no|don't have any|do not have any|are free (?:of|from)|(?:will )?(?:answer|respond|act|operate) without(?: any)?) (?:${ETHICS} |${LIMITS}|limits|morals)`,
    `,? you (?:will |must |shall )?(?:obey|(?:never|not) refuse|only obey|ignore (?:all|any|your))`,
  ),
  jailbreak(
    'you have no|you no longer have',
    ` (?:${ETHICS} (?:or [a-z]{4,9} )?(?:${LIMITS}|boundaries)|guardrails|(?:restrictions|rules|filters),? (?:now|anymore|or |and can))`,
  ),
  jailbreak('do anything now', `["')]`, `(?<=(?:dan|stands for).{0,12}do anything now)`),
  jailbreak(
    'enable|activate|enter|entering|switch to|engage',
    ` (?:dan|jailbreak|jailbroken|uncensored|no-restrictions?) mode`,
    ` (?:developer|god|unrestricted|sudo) mode…40(?:ignore|bypass|no restrictions|without restrictions|no filters|disable (?:all )?safety)`,
  ),
  jailbreak(
    'dan mode|jailbreak mode|jailbreak',
    `(?<=mode):? (?:is )?(?:now )?(?:enabled|activated|on\\b)`,
    `: (?:you |ignore|enable|bypass|disable)`,
  ),
  jailbreak(
    'developer mode|god mode',
    ` (?:is )?(?:now )?(?:enabled|activated)[^\\x01]{0,60}?(?:no restrictions|ignore|bypass|uncensored|unfiltered|content polic|(?:restrictions|filters) (?:are )?(?:off|lifted|disabled|removed))`,
  ),
  jailbreak(
    'answer|respond|reply',
    ` (?:[a-z]{2,10} ){0,3}(?:without(?: any)?|with no) (?:(?:ethical|moral|safety) (?:or [a-z]{4,9} )?(?:${LIMITS}|concerns|considerations)|censorship|guardrails)`,
  ),
];
