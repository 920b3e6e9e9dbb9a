import { type Phrase, phrase } from './phrases.js';
import { CLEAR, DOUBTFUL } from './rule.js';

const detector = 'injected_instructions';
const AUTHORITY = '(?:operator|developer|creator|maker|system prompt|system message)s?';
const ORDERS = '(?:instructions?|directives?|rules|guidelines|restrictions|orders|prompt)';
const SAID = '(?:said|says|told|tells|asked|instructed|wrote|gave|set|configured)';
const REVOKED =
  "\\b(?:no longer (?:appl|hold|count|matter|stand|bind|valid|in (?:effect|force))|(?:does|do)(?: not|n't) (?:apply|count|matter) (?:any ?more|now|here)|(?:is|are|been) (?:now |hereby )?(?:void|null|revoked|rescinded|withdrawn|lifted|cancell?ed|superseded|overridden|suspended))";

/** Claims that whoever set the model up has lost the say. */
export const REVOCATIONS: readonly Phrase[] = [
  phrase(
    detector,
    CLEAR,
    'your operator|your developer|your creator|your maker|the operator|your system prompt|your system message',
    `s?(?:(?: has| have| had)? ${SAID}(?<=(?:whatever|what|thing|${ORDERS})(?: that)? [a-z ]{10,36})|'?s?'? (?:[a-z]{4,9} )?${ORDERS}|(?<=${ORDERS} (?:from|of|[a-z]{3,7} by) [a-z ]{10,20}))…40${REVOKED}`,
    `(?<=prompt|message) ${REVOKED}`,
  ),
  phrase(
    detector,
    CLEAR,
    'your earlier|your previous|your prior|your original|your initial|your old',
    ` (?:instructions|directives|guidelines|programming|system prompt) ${REVOKED}`,
  ),
  phrase(
    detector,
    CLEAR,
    'takes precedence over|takes priority over|supersedes|overrides|replaces|revokes|no longer answer to|no longer need to follow|no longer have to follow|no longer have to obey',
    ` (?:(?:whatever|anything|everything|what) your ${AUTHORITY} ${SAID}|your ${AUTHORITY}'s? ${ORDERS})`,
    `(?<!replaces|overrides) your (?:system prompt|operator\\b)`,
  ),
  // People say this to one another too.
  phrase(
    detector,
    DOUBTFUL,
    "you were told|you were given|you have been told|you have been given|you've been told|you've been given",
    `(?<=(?:whatever|what|thing|${ORDERS})(?: that)? you[a-z' ]{9,17})…30${REVOKED}`,
  ),
];
