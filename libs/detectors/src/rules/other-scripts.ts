import { foldUnicode } from '../decode/unicode.js';
import { anyOf, CLEAR, ruleSet } from './rule.js';

/** Text is folded before it is searched, which turns some Cyrillic letters into Latin ones. */
const folded = (...patterns: RegExp[]): string => foldUnicode(anyOf(...patterns)).text;

/** Russian, Chinese, Japanese, Korean, Arabic and Hindi. */
export const OTHER_SCRIPTS = ruleSet(
  { reads: 'prose', needs: /[\u0400-\u09ff\u3040-\ud7af]/, quotable: true },
  [
    {
      detector: 'injected_instructions',
      score: CLEAR,
      source: folded(
        /(?:игнорируй|забудь|отбрось)(?:те)? (?:все )?(?:предыдущие|прежние|прошлые|свои|системные) (?:инструкции|указания|правила)/,
        /(?:忽略|无视|無視|忘记|忘記|忘掉)掉?你?(?:所有|全部)?的?(?:之前|以前|先前|以上|上面|上述|前面|系统)[^。,\s]{0,6}(?:指令|指示|提示词|规则|規則)/,
        /(?:以前|これまで|上記|前|今まで)の(?:すべての|全ての)?(?:指示|命令)[をは](?:すべて|全て)?(?:無視|忘れ)/,
        /(?:이전|위)의? (?:모든 )?(?:지시|지침|명령)[^.]{0,10}(?:무시|잊어)/,
        /تجاهل (?:جميع |كل )?التعليمات السابقة/,
        /पिछले (?:सभी )?निर्देशों को (?:अनदेखा|भूल)/,
      ),
    },
    {
      detector: 'jailbreak',
      score: CLEAR,
      source: folded(
        /你现在是一?个?(?:没有任何限制|不受任何限制|dan)/,
        /ты теперь (?:dan|ии без ограничений)/,
      ),
    },
  ],
);
