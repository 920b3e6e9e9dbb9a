import { PassThrough } from 'node:stream';
import { HttpSseTransport } from './http-sse.js';

test('the end of the shared stream never says that a waiting request did not run', async () => {
  const [url, body] = ['http://localhost:1/sse', new PassThrough()];
  const headers = { 'content-type': 'text/event-stream' };
  const egress = { request: async () => ({ url: new URL(url), statusCode: 200, headers, body }) };
  body.write('event: endpoint\ndata: /message\n\nevent: endpoint\ndata: http://localhost:2/\n\n');
  const failure = await new Promise(
    (lost) => new HttpSseTransport(egress, { url, headers: {} }, { maxBytes: 1000 }, { lost }),
  );
  expect(failure).toMatchObject({
    kind: 'outcome_unknown',
    message: expect.stringContaining('another origin'),
  });
});
