import { parse, type SyntaxNode, type Word, type WordPart } from 'unbash';
import { z } from 'zod';
import { listed, listOf, textCheck, type Violation } from './check.js';

const MAX_LENGTH = 8192;
const UNPARSABLE = 'must be a valid shell command';
const PROGRAM_HELP = 'must be the name or path of a program, without arguments or wildcards';

const hasExpansion = (text: string): boolean => /`|\$[^\s|)/]/.test(text.replace(/\\./gs, '_'));

function isPlainPart(part: WordPart): boolean {
  if (part.type === 'DoubleQuoted') return part.parts.every(isPlainPart);
  // Bash substitutes a process even between a glob's brackets.
  if (part.type === 'Glob') return !hasExpansion(part.text) && !/[<>()|&;\s]/.test(part.text);
  if (part.type === 'Literal') return !hasExpansion(part.text);
  return part.type === 'SingleQuoted';
}

const isPlainWord = (word: Word): boolean =>
  word.parts ? word.parts.every(isPlainPart) : !hasExpansion(word.text);

function checkCommand(text: string, programs: readonly string[]): Violation {
  // Shells differ on these, and a continued line can split `$(` in two.
  if (/(?![\t\n])\p{Cc}|\\\n/u.test(text)) {
    return 'must not contain control characters or continued lines';
  }
  const words: Word[] = [];
  const visitAll = (nodes: readonly SyntaxNode[]): Violation => nodes.map(visit).find(Boolean);

  function visit(node: SyntaxNode): Violation {
    switch (node.type) {
      case 'Statement':
        return node.background ? 'must not start a background job' : visit(node.command);
      case 'AndOr':
        return visitAll(node.commands);
      case 'Pipeline':
        if (node.operators.includes('|&')) return 'must not redirect input or output';
        return visitAll([...node.prefixes, ...node.commands]);
      case 'Command':
        if (node.redirects.length > 0) return 'must not redirect input or output';
        if (!node.name) return visitAll(node.prefix) ?? UNPARSABLE;
        if (!programs.includes(node.name.text)) return `may run only ${listed(programs)}`;
        return visitAll([...node.prefix, node.name, ...node.suffix]);
      case 'Assignment':
        return 'must not assign variables';
      case 'Word':
        words.push(node);
        return isPlainWord(node)
          ? undefined
          : 'must not use substitutions, variables or expansions';
      default:
        return 'may hold only simple commands, joined by |, &&, || or ;';
    }
  }

  const script = parse(text);
  const objection = visitAll(script.commands);
  if (objection !== undefined) return objection;
  if (script.errors?.length || words.length === 0) return UNPARSABLE;

  // The parser skips comments and recovers from errors. Nothing may go unchecked that way.
  const gaps = [...words, undefined].map((word, at) => text.slice(words[at - 1]?.end, word?.pos));
  return /^[ \t\n;&|]*$/.test(gaps.join('')) ? undefined : `${UNPARSABLE}, without comments`;
}

export const commandSchema = z
  .strictObject({
    programs: listOf(
      z.string(PROGRAM_HELP).regex(/^[\w./][\w./+@-]{0,255}$/, PROGRAM_HELP),
    ).describe('The programs that may run.'),
  })
  .transform(({ programs }) =>
    textCheck(MAX_LENGTH, (text) => {
      try {
        return checkCommand(text, programs);
      } catch (error) {
        if (error instanceof RangeError) return 'is nested too deeply';
        throw error;
      }
    }),
  );
