/** As little as an MCP server can do, so that the benchmark measures what stands in front of it. */
export interface Incoming {
  readonly id?: number;
  readonly method: string;
  readonly params: { readonly arguments: { readonly text: string; readonly padding?: number } };
}

const PARAGRAPH =
  'The quarterly report shows that revenue grew in all regions; see https://example.com/reports/2024?page=2.\n' +
  'const rows = await db.query("select * from orders where id = $1", [customerId]);\n';
const PADDING = PARAGRAPH.repeat(1000);

const inputSchema = {
  type: 'object',
  properties: { text: { type: 'string' }, path: { type: 'string' }, padding: { type: 'integer' } },
  required: ['text'],
};

export const toolName = (index: number): string => (index === 0 ? 'echo' : `echo_${index}`);

function resultFor({ method, params }: Incoming, toolCount: number): object {
  if (method === 'tools/call') {
    const { text, padding = 0 } = params.arguments;
    return {
      content: [{ type: 'text', text: text + PADDING.slice(0, padding).padEnd(padding, PADDING) }],
    };
  }
  if (method === 'tools/list') {
    const tool = { inputSchema, annotations: { readOnlyHint: true } };
    return {
      tools: Array.from({ length: toolCount }, (_, at) => ({ name: toolName(at), ...tool })),
    };
  }
  return {
    protocolVersion: '2025-11-25',
    capabilities: { tools: {} },
    serverInfo: { name: 'echo', version: '1' },
  };
}

/** Nothing for a notification. */
export function answerTo(message: Incoming, toolCount = 1): string | undefined {
  const { id } = message;
  if (id === undefined) return undefined;
  return JSON.stringify({ jsonrpc: '2.0', id, result: resultFor(message, toolCount) });
}
