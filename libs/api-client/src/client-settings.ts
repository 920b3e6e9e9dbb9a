export const MCP_CLIENTS = {
  'claude-code': { title: 'Claude Code', file: '.mcp.json' },
  cursor: { title: 'Cursor', file: '.cursor/mcp.json' },
  vscode: { title: 'VS Code', file: '.vscode/mcp.json' },
  'claude-desktop': { title: 'Claude Desktop', file: 'claude_desktop_config.json' },
} as const;

export type McpClient = keyof typeof MCP_CLIENTS;

export interface ProxyAccess {
  /** A proxy URL for each name that the client is to know. */
  readonly urls: Readonly<Record<string, string>>;
  readonly agentKey: string;
  /** How to run `gatehouse`, for a client that needs the stdio bridge. */
  readonly command?: readonly [string, ...string[]];
}

/** The settings with which a client reaches its servers through the proxy. */
export function clientSettings(
  client: McpClient,
  { urls, agentKey, command: [command, ...args] = ['gatehouse'] }: ProxyAccess,
): Record<string, Record<string, object>> {
  const entry = (url: string): object =>
    client === 'claude-desktop'
      ? { command, args: [...args, 'connect', url], env: { GATEHOUSE_API_KEY: agentKey } }
      : { type: 'http', url, headers: { Authorization: `Bearer ${agentKey}` } };
  const entries = Object.entries(urls).map(([name, url]) => [name, entry(url)] as const);
  return { [client === 'vscode' ? 'servers' : 'mcpServers']: Object.fromEntries(entries) };
}
