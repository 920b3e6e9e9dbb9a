import { hash } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import pg from 'pg';
import { Pool } from 'undici';
import { Batcher } from '#libs/base/async';

/**
 * The least that an auditing proxy can do in Node: parse, hash, and commit a row before each call
 * and one after. It authenticates nobody, decides nothing and chains nothing.
 */
const [port, upstreamUrl = '', databaseUrl] = process.argv.slice(2);
const { origin, pathname: path } = new URL(upstreamUrl);
const upstream = new Pool(origin);
const database = new pg.Client(databaseUrl);
await database.connect();
await database.query(`CREATE TABLE floor_${port} (id bigserial PRIMARY KEY, hash text, body text)`);

const insert = {
  name: 'insert',
  text: `INSERT INTO floor_${port} (hash, body) SELECT * FROM unnest($1::text[], $2::text[])`,
};
const rows = new Batcher<[hash: string, body: string], unknown>(
  (batch) => database.query(insert, [batch.map(([hash]) => hash), batch.map(([, body]) => body)]),
  500,
);

// As in Gatehouse, a result's row may wait 3 ms to share the next call's commit.
const results: string[] = [];
let lingering: NodeJS.Timeout | undefined;
function commitResults(): void {
  clearTimeout(lingering);
  lingering = undefined;
  for (const digest of results.splice(0)) void rows.add([digest, '']);
}

async function relay(body: string, response: ServerResponse): Promise<void> {
  JSON.parse(body);
  commitResults();
  await rows.add([hash('sha256', body), body]);
  const headers = { 'content-type': 'application/json' };
  const answered = await upstream.request({ path, method: 'POST', headers, body });
  const answer = await answered.body.text();
  JSON.parse(answer || 'null');
  response.statusCode = answered.statusCode;
  response.setHeader('content-type', 'application/json').end(answer);
  results.push(hash('sha256', answer));
  lingering ??= setTimeout(commitResults, 3);
}

const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
  const chunks: Buffer[] = [];
  request.on('data', (chunk: Buffer) => chunks.push(chunk));
  request.on('end', () => void relay(Buffer.concat(chunks).toString(), response));
});
await once(server.listen(Number(port), '127.0.0.1'), 'listening');
console.log('The floor is ready');
