import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { eventually } from '../../tools/harness/program.js';
import { serveOnLoopback } from './loopback.js';

// Stand-ins for the SIEMs that cannot be installed, after their makers' documentation.

const GUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export const linesOf = (body) =>
  body
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A server whose `handle` returns `[status, body, headers]`. It gives those in `next` first. */
export async function standIn(self, handle) {
  Object.assign(self, { requests: [], next: [] });
  const server = await serveOnLoopback(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const asked = { url: new URL(request.url, server.origin), headers: request.headers, body };
    self.requests.push(asked);
    const [status, answer, headers] = self.next.shift() ?? (await handle(asked));
    response
      .writeHead(status, headers)
      .end(typeof answer === 'string' ? answer : JSON.stringify(answer));
  });
  return Object.assign(self, { origin: server.origin, stop: server.stop });
}

/**
 * Splunk's HTTP Event Collector: two indexers behind a load balancer that is sticky by a cookie.
 * With `useAck`, a batch is indexed only at the second query for it, or never while `lose` lasts.
 */
export async function splunk({ useAck = false, maxBytes = Infinity } = {}) {
  const token = randomUUID();
  const self = { events: [], lose: 0, refuses: () => false };
  const channels = new Map();
  let turn = 0;
  const error = (status, code, text, more?) => [status, { text, code, ...more }];

  await standIn(self, ({ url, headers, body }) => {
    if (!headers.authorization) return error(401, 2, 'Token is required');
    if (headers.authorization !== `Splunk ${token}`) return error(403, 4, 'Invalid token');
    if (Buffer.byteLength(body) > maxBytes) return [413, '<html>Content-Length too large</html>'];
    const indexer = /indexer=(\d)/.exec(headers.cookie)?.[1] ?? turn++ % 2;
    const channel = headers['x-splunk-request-channel'] ?? url.searchParams.get('channel');
    if (useAck && !channel) return error(400, 10, 'Data channel is missing');
    if (channel && !GUID.test(channel)) return error(400, 11, 'Invalid data channel');
    const batches = channels.get(`${indexer} ${channel}`) ?? [];
    channels.set(`${indexer} ${channel}`, batches);

    if (url.pathname === '/services/collector/ack') {
      if (!useAck) return error(400, 14, 'ACK is disabled');
      // An acknowledgment is given once.
      const isIndexed = (batch) =>
        !!batch && batch.queries++ === 1 && self.events.push(...batch.events) > 0;
      const acks = JSON.parse(body).acks.map((id) => [id, isIndexed(batches[id])]);
      return [200, { acks: Object.fromEntries(acks) }];
    }
    if (!/^\/services\/collector(\/event)?$/.test(url.pathname))
      return error(404, 404, 'Not found');
    const events = linesOf(body).map(({ event }) => event);
    const bad = events.findIndex((event) => self.refuses(event));
    // It has taken those before the bad one, and drops the rest.
    if (!useAck) self.events.push(...events.slice(0, bad < 0 ? undefined : bad));
    if (bad >= 0) return error(400, 6, 'Invalid data format', { 'invalid-event-number': bad });
    const ackId = batches.push(self.lose-- > 0 ? undefined : { events, queries: 0 }) - 1;
    const sticky = { 'set-cookie': `indexer=${indexer}; Path=/` };
    return [200, { text: 'Success', code: 0, ...(useAck && { ackId }) }, sticky];
  });
  const url = `${self.origin}/services/collector/event`;
  const headers = { Authorization: `Splunk ${token}` };
  return Object.assign(self, { settings: { format: 'splunk_hec', url, headers } });
}

const RESERVED_COLUMNS = /^(id|TenantId|Type|UniqueId|Title)$/i;
const FITS = {
  string: (value) => typeof value === 'string',
  int: (value) => Number.isInteger(value) && Math.abs(value) < 2 ** 31,
  long: Number.isSafeInteger,
  datetime: (value) => typeof value === 'string' && Date.parse(value) > 0,
  dynamic: () => true,
};

/**
 * Entra's token endpoint, and the Logs Ingestion API with the manual's stream. Azure answers
 * 204 and then drops or cuts what does not fit its columns, which is noted here in `lost`.
 */
export async function sentinel() {
  const { columns } = JSON.parse(readFileSync('docs/guides/sentinel.json', 'utf8')).variables;
  for (const { name } of columns)
    if (!/^[a-z]\w{0,44}$/i.test(name) || RESERVED_COLUMNS.test(name))
      throw new Error(`Azure takes no column ${name}`);
  const [clientId, clientSecret] = [randomUUID(), `a~b+c&d=${randomUUID()}`];
  const self = { events: [], lost: [], tokens: new Set(), clientSecret };
  const path = '/dataCollectionRules/dcr-000a00a000a00000a000000aa000a0aa/streams/Custom-Gatehouse';

  const entra = await standIn({}, ({ body }) => {
    const form = Object.fromEntries(new URLSearchParams(body));
    const refuse = (status, error, code) => [
      status,
      { error, error_description: `${code}: ${body}` },
    ];
    if (form.grant_type !== 'client_credentials')
      return refuse(400, 'unsupported_grant_type', 'AADSTS70003');
    if (form.client_id !== clientId || form.client_secret !== self.clientSecret)
      return refuse(401, 'invalid_client', 'AADSTS7000215');
    if (form.scope !== 'https://monitor.azure.com/.default')
      return refuse(400, 'invalid_scope', 'AADSTS70011');
    const access_token = randomUUID();
    self.tokens.add(`Bearer ${access_token}`);
    return [200, { token_type: 'Bearer', expires_in: 3599, access_token }];
  });

  await standIn(self, ({ url, headers, body }) => {
    const refuse = (status, code) => [status, { error: { code, message: url.href } }];
    if (!self.tokens.has(headers.authorization)) return refuse(401, 'InvalidToken');
    if (url.searchParams.get('api-version') !== '2023-01-01')
      return refuse(400, 'MissingApiVersion');
    if (url.pathname !== path) return refuse(400, 'InvalidStream');
    if (Buffer.byteLength(body) > 1024 * 1024) return refuse(413, 'ContentLengthLimitExceeded');
    if (headers['content-type'] !== 'application/json' || !body.startsWith('['))
      return refuse(400, 'InvalidPayload');
    for (const row of JSON.parse(body)) {
      self.events.push(row);
      if (!row.TimeGenerated) self.lost.push('TimeGenerated');
      for (const [name, value] of Object.entries(row)) {
        const fits = FITS[columns.find((column) => column.name === name)?.type]?.(value);
        if (!fits || Buffer.byteLength(JSON.stringify(value)) > 64 * 1024) self.lost.push(name);
      }
    }
    return [204];
  });
  const { stop } = self;
  const oauth = { tokenUrl: `${entra.origin}/tenant/oauth2/v2.0/token`, clientId, clientSecret };
  return Object.assign(self, {
    entra,
    settings: { format: 'sentinel', url: self.origin + path, oauth },
    stop: () => [stop(), entra.stop()],
  });
}

/** Adds a destination that starts at the first record. */
export async function pushTo(tenant, settings) {
  const { id } = await tenant.api('POST', '/siem-destinations', { start: 1, ...settings });
  const path = `/siem-destinations/${id}`;
  const when = (test) => eventually(async () => [await tenant.api('GET', path)].find(test));
  return {
    id,
    path,
    when,
    reached: (seq) => when(({ cursor }) => cursor >= seq),
    rejected: async () => (await tenant.api('GET', `${path}/rejected`)).items,
    edit: (body) => tenant.api('PATCH', path, body),
    remove: () => tenant.api('DELETE', path),
  };
}
