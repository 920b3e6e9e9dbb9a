import { homedir } from 'node:os';
import path from 'node:path';
import type { McpClient } from '#libs/api-client';
import { Failure } from '../terminal/exit.js';
import { assess, type Assessed } from './assess.js';
import type { Scope } from './expand.js';
import { grantsIn } from './grants.js';
import { detectClient, entriesIn, workspaceOf, type Section } from './layout.js';
import { pairsOf, valueOfVariable, type ImportOptions } from './options.js';
import { readSettingsFile } from './read-settings.js';

interface Source {
  readonly kind: McpClient;
  readonly assessFor: (proxyUrl: string) => Assessed[];
}

/** Refuses a wrong file or option before anything is asked of Gatehouse. */
export async function readEntries(given: string, options: ImportOptions): Promise<Source> {
  const file = path.resolve(given);
  const document = await readSettingsFile(given);
  const entries = entriesIn(document);
  if (entries.length === 0)
    throw new Failure(
      'failed',
      `${given} has no servers under mcpServers, servers or mcp.servers.`,
    );
  const kind = options.client ?? detectClient(file, entries);
  if (!kind)
    throw new Failure(
      'usage',
      `Several clients could have written ${given}. Add --client claude-desktop, claude-code or cursor.`,
    );
  const grants = grantsIn(options, entries);
  const answers = pairsOf('--input ID=VARIABLE', options.input).map(
    ([id, variable]) => [id, valueOfVariable(`--input ${id}=…`, variable)] as const,
  );

  function scopeOf({ project, inputs }: Section): Scope {
    const home = homedir();
    const folder = project ?? (options.workspace && path.resolve(options.workspace));
    const defaults = inputs.items.flatMap(({ id, default: value }) =>
      typeof id === 'string' && typeof value === 'string' && value && !value.includes('${')
        ? [[id, value] as const]
        : [],
    );
    return {
      environment: process.env,
      home,
      workspace: [
        ...(folder ? [{ name: path.basename(folder), folder }] : []),
        ...workspaceOf(file, document, home),
      ],
      inputs: new Map([...defaults, ...answers]),
    };
  }

  const assessFor = (proxyUrl: string): Assessed[] =>
    entries.map((entry) => {
      const assessed = assess(entry, scopeOf(entry.section), proxyUrl);
      const sandbox = grants.get(entry.name);
      return sandbox && assessed.kind === 'usable' && 'command' in assessed.target
        ? { ...assessed, target: { ...assessed.target, sandbox } }
        : assessed;
    });
  return { kind, assessFor };
}
