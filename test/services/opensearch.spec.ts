import { eventually } from '../../tools/harness/program.js';
import { chained } from '../support/database.js';
import { useDeployment } from '../support/deployment.js';
import { blocks } from '../support/docs.js';
import { DATE_LIKE, releasedEvents, sampleEvents, storedEvent } from '../support/event-samples.js';
import { startOpenSearch } from '../support/opensearch.js';
import { faultsOf, useDelivery } from '../support/siem-delivery.js';
import { pushTo } from '../support/siems.js';

// It starts beside Gatehouse. Its limit on a request is low, so that it answers 413.
const starting = startOpenSearch({ 'http.max_content_length': '200kb' });
starting.catch(() => undefined);
const deployment = useDeployment({}, 'postgres');
const attempt = useDelivery();

let search;
beforeAll(async () => void (search = await starting));
afterAll(() => search?.stop());

const bulkTo = (name) => ({ format: 'elastic_bulk', url: `${search.origin}/${name}/_bulk` });

async function documentsIn(name) {
  await search.ask('POST', `/${name}/_refresh`);
  const { hits } = await search.ask('POST', `/${name}/_search`, { size: 10_000 });
  return hits.hits.map(({ _source }) => _source);
}
const numbersIn = async (name) =>
  (await documentsIn(name))
    .map(({ metadata, unmapped }) => metadata.sequence + (unmapped.stub ? 0.5 : 0))
    .sort((a, b) => a - b);
const upTo = (last) => Array.from({ length: last }, (_, n) => n + 1);

const datesIn = (properties, above = '') =>
  Object.entries(properties).flatMap(([name, field]) => {
    if (field.properties) return datesIn(field.properties, `${above}${name}.`);
    return field.type === 'date' ? above + name : [];
  });

test('an index with dynamic mapping takes every type of event, and a repeat only once', async () => {
  const events = [...sampleEvents([DATE_LIKE[0], 'plain', '', 'a\ud800']), ...releasedEvents()];
  expect(faultsOf(await attempt(bulkTo('plain'), events))).toEqual([]);
  expect(faultsOf(await attempt(bulkTo('plain'), events.slice(0, 20)))).toEqual([]);
  expect(await documentsIn('plain')).toHaveLength(events.length);
  const { plain } = await search.ask('GET', '/plain/_mapping');
  expect(
    datesIn(plain.mappings.properties).filter((path) => !/(At|From|Until|\.from|\.to)$/.test(path)),
  ).toEqual(['@timestamp']);
});

test('an index that has mapped whole numbers takes a fraction, and keeps it exact', async () => {
  const results = [12, 12.3].map((durationMs, at) =>
    storedEvent(at + 1, { type: 'tool.result' }, { durationMs }),
  );
  for (const result of results)
    expect(faultsOf(await attempt(bulkTo('numbers'), [result]))).toEqual([]);
  const documents = await documentsIn('numbers');
  expect(documents.map(({ unmapped }) => unmapped.durationMs).sort()).toEqual([12, 12.3]);
});

test('each text that the samples call date-like is one to OpenSearch, and digits are not', async () => {
  const fields = Object.fromEntries(
    [...DATE_LIKE, '2026', '20260304'].map((text, at) => [at, text]),
  );
  await search.ask('POST', '/dates/_doc', fields);
  const { dates } = await search.ask('GET', '/dates/_mapping');
  expect(datesIn(dates.mappings.properties).map((at) => fields[at])).toEqual(DATE_LIKE);
});

test("the manual's data stream gets each event, though it is closed to writes for a while", async () => {
  const [template] = blocks('docs/guides/send-to-a-siem.md', 'json');
  await search.ask('PUT', '/_index_template/gatehouse', JSON.parse(template));
  const { tenant, agent } = await deployment.connect();
  await agent.call('write', { note: 'hello' });
  const push = await pushTo(tenant, bulkTo('gatehouse'));
  const first = await push.reached(1);

  await search.ask('PUT', '/gatehouse/_settings', { 'index.blocks.read_only_allow_delete': true });
  await agent.call('missing');
  const { lastError } = await push.when(({ failures }) => failures > 0);
  expect(lastError).toMatchObject({
    httpStatus: 429,
    message: expect.stringContaining('cluster_block'),
  });
  await search.ask('PUT', '/gatehouse/_settings', { 'index.blocks.read_only_allow_delete': null });
  await push.edit({ start: first.cursor });
  await chained(deployment, tenant);
  const { cursor, rejected } = await push.reached((await tenant.events()).length);
  expect([await numbersIn('gatehouse'), rejected]).toEqual([upTo(cursor), 0]);
  expect((await search.ask('GET', '/_data_stream/gatehouse')).data_streams).toHaveLength(1);
  await push.remove();
});

test('an event that does not fit a mapping holds up no other, and arrives once that is mended', async () => {
  const unmapped = { properties: { arguments: { type: 'long' } } };
  await search.ask('PUT', '/wrong', { mappings: { properties: { unmapped } } });
  const { tenant, agent } = await deployment.connect();
  await agent.call('write', { note: 'personal' });
  const push = await pushTo(tenant, bulkTo('wrong'));
  await eventually(async () => (await tenant.events({ type: 'siem.failing' })).length);
  const { cursor } = await push.reached((await tenant.events()).length);
  const [{ seq }] = await tenant.events({ type: 'tool.call' });
  expect(await push.rejected()).toMatchObject([
    {
      seq,
      stubDelivered: true,
      reason:
        'the receiver answered 400 for an event: mapper_parsing_exception in unmapped.arguments',
    },
  ]);
  expect(await numbersIn('wrong')).toEqual(upTo(cursor).map((n) => (n === seq ? n + 0.5 : n)));

  await search.ask('DELETE', '/wrong');
  await deployment.asSuperuser('UPDATE siem_rejected_events SET retry_at = now()');
  await eventually(async () => (await push.rejected()).length === 0);
  expect(await documentsIn('wrong')).toMatchObject([
    { unmapped: { arguments: '{"note":"personal"}' } },
  ]);
});
