export interface Command {
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly sandbox: {
    readonly read: readonly string[];
    readonly write: readonly string[];
    readonly network: boolean;
  };
}

/** The message names the cause for the tenant, and never holds a variable's value. */
export class CommandRefused extends Error {}
