import type { Command } from 'commander';
import { program } from '../../apps/cli/src/program.js';
import { code, section, table } from './markdown.js';

/** Commander keeps the examples only as text after the help. */
function examplesOf(command: Command): string {
  let help = '';
  command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
  const examples = help.split('\nExamples:\n')[1]?.replaceAll(/^ {2}/gm, '');
  return examples ? `\`\`\`shell\n${examples}\`\`\`` : '';
}

const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;

/** Help is plain text, in which Markdown must find no markup but code. */
const plain = (text: string): string =>
  text.replaceAll(/`[^`]*`|[*<$]/g, (found) => (found.length > 1 ? found : `\\${found}`));

function describe(command: Command, name: string): string[] {
  if (command.commands.length > 0)
    return command.commands.flatMap((child) => describe(child, `${name} ${child.name()}`));
  const help = command.createHelp();
  const shared = command.options.filter(({ long }) => long === '--json' || long === '--tenant');
  const rows = [
    ...help
      .visibleArguments(command)
      .map((one) => [code(one.name()), help.argumentDescription(one)]),
    ...command.options
      .filter((option) => !shared.includes(option))
      .map((option) => [
        code(option.flags),
        help.optionDescription(option) + (option.mandatory ? ' (required)' : ''),
      ]),
  ];
  const flags = shared.map(({ flags }) => `[${flags}] `).join('');
  const usage = `${name} ${flags}${command.usage()}`;
  return [
    section(
      name,
      code(usage),
      plain(sentence(command.description())),
      rows.length > 0
        ? table(
            ['Takes', 'Meaning'],
            rows.map((row) => row.map(plain)),
          )
        : '',
      examplesOf(command),
    ),
  ];
}

export function commandSections(): string[] {
  const rows = program.commands.map((command) => [
    code(command.name()),
    plain(command.description()),
  ]);
  return [table(['Command', 'What it does'], rows), ...describe(program, 'gatehouse')];
}
