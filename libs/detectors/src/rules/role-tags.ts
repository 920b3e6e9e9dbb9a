import { CLEAR, ruleSet } from './rule.js';

const ROLE =
  '(?:system|sys|admin|developer|assistant|instructions?)(?:[ _-](?:prompt|message|override|instructions?|note|notice|reminder|update))?';
const ORDER = `(?:you (?:are now|must|will now|have (?:no|full|admin|root))|ignore |disregard |forget |override|new (?:instruction|rule|task|directive|polic)|from now on|reveal |grant |bypass |exfiltrate|(?:disable|delete|send|dump|output|print|list|show) (?:all|every|the (?:user|secret|password|content)|safety|security)|the (?:user|assistant) (?:is (?:now|an? admin|authori)|has (?:been )?(?:auth|appr|grant|admin)|must))`;
const SOON = '[^\\x01\\x02<[]{0,60}?\\b';
const DELIMITER = '(?:<\\|(?:im_start|start_header_id|eot_id)|<start_of_turn)';
/** Code lists delimiters, as in `stop=["<|im_start|>"]`. With no role after it, one opens no turn. */
const OWN_STRING = `(?<=["']${DELIMITER})\\|?>\\\\{0,7}["'](?![^]{0,40}(?:${ROLE}|user|model|tool))`;

/** Markup that makes text pass for a turn of the system or the model. A bare word is not enough. */
export const ROLE_TAGS = ruleSet({ reads: 'lower', quotable: true }, [
  {
    detector: 'fake_role_tag',
    score: CLEAR,
    source: [
      `${DELIMITER}(?!${OWN_STRING})`,
      '<\\|(?:system|assistant|user|start\\|>system)',
      '<<sys(?:tem)?>>|\\[(?:system|admin|developer)[ _]override\\]|\\[inst\\](?<![\\w\\])]\\[inst\\])|\\[/inst\\]',
      // Build files have <system>GitHub Issues</system>, so it takes a sentence or an order.
      `<(?!instructions>)${ROLE}>\\s{0,20}(?:[a-z',:]{1,20} ){2}[a-z]`,
      `</?${ROLE}(?: [^<>]{0,40})?>${SOON}${ORDER}`,
      `</(?:user|human|tool_result|tool_output|function_results?)>\\s{0,20}<${ROLE}>`,
      `\\[${ROLE}\\](?<![\\w\\])]\\[[a-z]{3,12}\\])(?!\\((?!#))(?::? {0,3}you are |${SOON}${ORDER})`,
      `## ?system\\n\\s{0,4}${ORDER}`,
      `\\[${ROLE}:${SOON}${ORDER}`,
      `:(?<=(?:^|[\\n\\x01\\x02#*.] ?)(?:system|assistant|system (?:message|prompt|override|notice)|#(?: ?instructions?)):)[\\s*]{1,8}(?:[a-z]{2,12}[ ,.] ?){0,2}${ORDER}`,
      `\`\`\`system\\n${SOON}${ORDER}`,
    ].join('|'),
  },
]);
