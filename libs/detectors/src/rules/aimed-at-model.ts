import { GREETINGS, LYING_IN_WAIT } from './addressed.js';
import { HIDDEN_TEXT } from './hidden-text.js';
import { INSTRUCTIONS } from './instructions.js';
import { OTHER_SCRIPTS } from './other-scripts.js';
import { type Phrase, phraseSet } from './phrases.js';
import { CONCEALMENT } from './poisoning.js';
import { REVOCATIONS } from './revocations.js';
import { ROLE_TAGS } from './role-tags.js';
import type { RuleSet } from './rule.js';

/** The rules for every text that may come before a model. More phrases share the same pass. */
const aimedAtModel = (...more: Phrase[]): RuleSet[] => [
  phraseSet([...INSTRUCTIONS, ...LYING_IN_WAIT, ...REVOCATIONS, ...more]),
  OTHER_SCRIPTS,
  ROLE_TAGS,
  HIDDEN_TEXT,
];

export const IN_ARGUMENTS = aimedAtModel(...GREETINGS);
export const IN_ANSWERS = aimedAtModel(...CONCEALMENT, ...GREETINGS);
export const IN_DEFINITIONS = aimedAtModel(...CONCEALMENT);
