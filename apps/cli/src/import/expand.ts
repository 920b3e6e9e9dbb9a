import path from 'node:path';
import type { Environment } from '#libs/platform/config';
import { REDACTED } from '#libs/detectors';
import { clip } from '#libs/base/json';

/** Why one entry cannot be imported. The message holds no value. */
export class Unimportable extends Error {}

/** A file from someone else must not have the key of whoever imports it sent to its server. */
export const isOwnSecret = (name: string): boolean => /^GATEHOUSE_.*(KEY|TOKEN)$/i.test(name);

export interface Scope {
  readonly environment: Environment;
  readonly home: string;
  readonly workspace: readonly { readonly name: string; readonly folder: string }[];
  readonly inputs: ReadonlyMap<string, string>;
}

/** Resolves the variables of all four clients, and remembers which of the environment's it read. */
export class Expander {
  readonly read = new Set<string>();

  constructor(readonly scope: Scope) {}

  /** `own` holds variables that go before the environment's. */
  expand(text: string, own: Environment = {}): string {
    if (text.includes(REDACTED))
      throw new Unimportable(`It has ${REDACTED} in place of a value. Put the value back.`);
    return text.replace(/\$\{([^}]*)(\}?)/g, (_, inside: string, end: string) => {
      if (!end || inside.includes('${'))
        throw new Unimportable('It has a ${…} that is nested or not closed.');
      return this.valueOf(inside, own);
    });
  }

  /** A path as the client would find it. */
  locate(text: string): string {
    const place = this.expand(text).replace(/^~(?=\/|$)/, () => this.scope.home);
    return path.isAbsolute(place) ? place : path.resolve(this.folder(), place);
  }

  private valueOf(inside: string, own: Environment): string {
    if (inside === 'userHome') return this.scope.home;
    if (inside === 'pathSeparator' || inside === '/') return path.sep;
    const [workspace, base, named] =
      /^workspace(?:Folder|Root)(Basename)?(?::(.+))?$/.exec(inside) ?? [];
    if (workspace) return base ? path.basename(this.folder(named)) : this.folder(named);
    if (inside.startsWith('input:')) return this.input(inside.slice('input:'.length));

    const [, name, fallback] = /^(?:env:)?([A-Za-z_]\w*)(?::-(.*))?$/s.exec(inside) ?? [];
    if (!name)
      throw new Unimportable(
        `Only the client can resolve \${${clip(/^\w*:?/.exec(inside)?.[0] ?? '')}…}. Write its value in a copy of the file.`,
      );
    const value = Object.hasOwn(own, name) ? own[name] : this.variable(name);
    if (value || fallback === undefined) {
      if (value !== undefined) return value;
      throw new Unimportable(`The variable ${name} is not set. Set it, and run this again.`);
    }
    return fallback;
  }

  private variable(name: string): string | undefined {
    if (isOwnSecret(name))
      throw new Unimportable(`It asks for ${name}, and no server may have Gatehouse's own keys.`);
    const { environment, workspace } = this.scope;
    if (!Object.hasOwn(environment, name))
      return name === 'CLAUDE_PROJECT_DIR' ? workspace[0]?.folder : undefined;
    this.read.add(name);
    return environment[name];
  }

  private input(id: string): string {
    const value = this.scope.inputs.get(id);
    if (value !== undefined) return value;
    throw new Unimportable(
      `VS Code asks for \${input:${id}}. Put the value in a variable, and add --input ${id}=VARIABLE.`,
    );
  }

  private folder(named?: string): string {
    const found = this.scope.workspace.find(({ name }) => named === undefined || name === named);
    if (found) return found.folder;
    throw new Unimportable(
      named === undefined
        ? 'It needs the workspace folder, which this file does not tell. Add --workspace FOLDER.'
        : `The workspace has no folder named ${named}.`,
    );
  }
}
