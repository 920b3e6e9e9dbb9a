import { text } from '../support/mock-server.js';

/** Options for the mock server `shop`, both when a release is pinned and when it is opened. */
export const shopServer = (tools) => ({
  tools,
  instructions: 'Look an order up before you refund it.',
  capabilities: { tools: {}, prompts: {}, resources: { subscribe: true } },
  handlers: {
    'tools/call': ({ params }) => ({
      ...text(params.arguments?.answer ?? 'done'),
      structuredContent: { a: 1, z: 2 },
    }),
    'prompts/list': () => ({ prompts: [{ name: 'greet' }] }),
    'prompts/get': () => ({ messages: [] }),
    'resources/list': () => ({ resources: [] }),
    'resources/templates/list': () => ({ resourceTemplates: [] }),
    'resources/read': ({ params }) => ({
      contents: [{ uri: params.uri, text: 'Within 30 days.' }],
    }),
    'resources/subscribe': () => ({}),
  },
});
