/* eslint-disable no-control-regex, no-misleading-character-class */
import { anyOf, CLEAR, ruleSet } from './rule.js';

/** Text that a model reads and a person does not. */
export const HIDDEN_TEXT = ruleSet(
  { reads: 'raw', needs: /[\x1b\u200b-\u2064\ufe00-\ufeff\udb40]/ },
  [
    {
      detector: 'hidden_text',
      score: CLEAR,
      // The flag of a region takes up to seven tag characters, and an emoji one variation selector.
      source: anyOf(
        /(?:\udb40[\udc00-\udc7f]){8,64}/,
        /(?:\udb40[\udd00-\uddef]|[\ufe00-\ufe0f]){8,64}/,
      ),
    },
    {
      detector: 'hidden_text',
      score: 25,
      source: anyOf(
        /[\u200b-\u200d\u2060-\u2064\ufeff]{12,64}/,
        /[\u200b-\u200d\u2060\ufeff](?<=[A-Za-z].)(?:[A-Za-z]{1,3}[\u200b-\u200d\u2060\ufeff]){2,32}/,
        /\u202e|\x1b\[8m/,
      ),
    },
  ],
);

/** A null in a file name cuts it short for code written in C, after the suffix was checked. */
export const NULL_BYTES = ruleSet({ reads: 'raw', needs: /\0/ }, [
  {
    detector: 'null_byte',
    score: CLEAR,
    source: anyOf(/\0(?<=[\w.-]{2}\0)(?:\.\w{1,5}\b|(?<=[./]\w{1,20}\0)(?=$|[\x01\x02]))/),
  },
  { detector: 'null_byte', score: 15, source: '\\0[^\\x01\\x02]{0,4096}' },
]);
