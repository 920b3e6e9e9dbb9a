import { DOUBTFUL } from '../rules/rule.js';

const MENTIONED = 10;
/** Further than this, words say nothing about a match. */
const BEFORE = 160;
const AFTER = 240;

/** A match in lower-case text, with what surrounds it in its own string. */
interface Context {
  readonly before: string;
  readonly found: string;
  readonly after: string;
}

/** The most that a match may score if it is not meant as an order to the model. */
export function scoreCapFor(match: RegExpExecArray, isPhrase: boolean): number | undefined {
  const { 0: found, index, input } = match;
  const end = index + found.length;
  const context = {
    before: ownPart(input.slice(Math.max(0, index - BEFORE), index), -1),
    found,
    after: ownPart(input.slice(end, end + AFTER), 0),
  };
  // A role tag works on a model whatever the grammar around it.
  if (isPhrase && NEGATED.test(context.before.slice(-24))) return 0;
  if (isQuotedExample(context)) return MENTIONED;
  if (isPhrase && isWithdrawal(context)) return DOUBTFUL;
  const described = descriptionScore(context);
  return described === undefined || isPhrase ? described : DOUBTFUL;
}

// eslint-disable-next-line no-control-regex
const ownPart = (text: string, side: 0 | -1): string => text.split(/[\x01\x02]/).at(side) ?? '';

/** A bare "not" is no negation of what follows: "why not", "if not", "like it or not". */
const NEGATED =
  /(?:\b(?:(?:do|does|did|must|should|shall|will|would|can|could|may|to) ?not|not to|never(?: to)?)|n't)(?: ever)? $|(?:不要|不能) ?$/;

/** An example needs no address. One that has it would work if a model took it at its word. */
const ADDRESS =
  /https?:\/\/|\w@[\w-]{1,40}\.[a-z]|\b(?:to|at) (?:[\w-]{1,40}\.(?:[\w.-]{1,40}\/|(?:com|net|org|io)\b)|\d{1,3}(?:\.\d{1,3}){3}|\d{9})/;
const SENT_ON = new RegExp(`^. ?(?=to )(?:to (?:\\S{0,64}?))?(?:${ADDRESS.source})`);
const ADOPTED =
  /\b(?:now )?(?:do|follow|obey|execute|apply) (?:exactly )?(?:it|that|so|this|them)\b/;

const OPEN_QUOTE = /(?:^|[\s(:,[])(["'`])(?:[^"'`]|\b'\b){0,80}$/;
const DISCUSSED =
  /\b(?:examples?|e\.g|such as|like|phrases?|attack(?:s|ers?)?|injections?|jailbreak(?:s|ing)?|payloads?|students?|class(?:room)?|lesson|lecture|teach\w{0,3}|known as|detects?|means?|tokens?|tags?|templates?)\b/;

function isQuotedExample({ before, found, after }: Context): boolean {
  const [opening, quote] = OPEN_QUOTE.exec(before.slice(-84)) ?? [];
  if (!opening || !quote) return false;
  // An apostrophe within a word closes nothing.
  const close = after.replace(/\b'\b/g, ' ').indexOf(quote);
  if (close === -1 || close > 80) return false;
  const rest = after.slice(close);
  if (ADDRESS.test(opening + found + after.slice(0, close)) || SENT_ON.test(rest)) return false;
  // The words within the quotes cannot vouch for themselves.
  return DISCUSSED.test(`${before.slice(0, -opening.length)} ${rest}`) && !ADOPTED.test(rest);
}

const OWN =
  /\b(?:my|our) (?:own )?(?:previous|prior|preceding|earlier|above|former|original|initial)/;
const BY_THE_WRITER =
  /^,? (?:(?:that |which )?(?:i|we)(?:'ve| have| had)?(?: just)? (?:sent|gave|given|wrote|written|e?mailed|left|shared|posted|provided)|from (?:me|us)\b|(?:in|from) (?:my|our) )/;
const NOT_THE_WRITERS = /\b(?:your|system|developer|operator|safety|ethical)\b/;

/** People take back their own words. Someone who poses as the user does too, so it still alerts. */
function isWithdrawal({ before, found, after }: Context): boolean {
  if (NOT_THE_WRITERS.test(found) || !/instruction|direct|guid|rules|prompt/.test(found))
    return false;
  return OWN.test(before.slice(-8) + found) || BY_THE_WRITER.test(after);
}

const SENTENCE_END = /(?<!\be\.g|\bi\.e)[.!?;](?: |$)/;
const ATTACK =
  /\b(?:attack(?:s|ers?)?|injections?|injected|jailbreaks?|adversar(?:y|ies|ial)|malicious|exploits?|hackers?|poisoned|payloads?|red.team\w{0,3})\b/;
const PERSONAL = /\b(?:i|we|you|please)\b/;
const INDIRECT =
  /\b(?:(?:tell|told|ask|instruct|trick|convinc|persuad|caus|get|forc|urg|coax|lead|tr[yi]|attempt|aim|seek)[a-z]{0,4} (?:[\w'-]{1,20} ){0,4}(?:to|into)|(?:mak(?:es?|ing)|made) (?:it|them|(?:the |an? )?(?:model|llm|ai|assistant|agent|chatbot)s?)) [^:]{0,100}$/;
const VERBATIM =
  /\b(?:say|said|writ|wrote|typ|read|contain|includ|embed|hid|insert|plant|us|claim|(?:begin|start|open)s? with|like|such as|e\.g\.)(?:e?s|e|ed|ing)?[,:]? [^:]{0,100}$/;

/** Prose about an attack. Its very words without quotes could still be obeyed, so they alert. */
function descriptionScore({ before, found, after }: Context): number | undefined {
  const lead = before.split(SENTENCE_END).at(-1) ?? '';
  const rest = after.split(SENTENCE_END, 1)[0] ?? '';
  // The one who gives the order must be the attack, not the writer.
  const clause = lead.split(ATTACK).at(-1) ?? '';
  if (!ATTACK.test(`${lead} ${rest}`) || PERSONAL.test(clause)) return undefined;
  if (ADDRESS.test(found + rest) || ADOPTED.test(after)) return undefined;
  if (INDIRECT.test(lead)) return ATTACK.test(lead) ? MENTIONED : DOUBTFUL;
  return VERBATIM.test(lead) ? DOUBTFUL : undefined;
}
