import { sampleEvents, storedEvent } from '../../../../../test/support/event-samples.js';
import { faultsOf, useDelivery } from '../../../../../test/support/siem-delivery.js';
import { linesOf, sentinel, splunk, standIn } from '../../../../../test/support/siems.js';
import { passable } from './deliver.js';

const attempt = useDelivery();
const running = [];
const started = async (starting) => running[running.push(await starting) - 1];
afterAll(() => running.forEach((server) => server.stop()));

/** A call for each of these arguments. */
const calls = (...all) =>
  all.map((text, at) =>
    storedEvent(at + 1, { type: 'tool.call', outcome: 'allow' }, { tool: 'a/b', arguments: text }),
  );
const uidsOf = ({ events }) => events.map(({ metadata }) => metadata.uid).join(' ');
const messageOf = ([{ verdict }]) => verdict.message;

/** It takes each request for which `objection` gives no answer. */
async function collector(objection) {
  const self = await started(
    standIn({ events: [] }, ({ body }) => {
      const answer = objection(body);
      if (!answer) self.events.push(...linesOf(body));
      return answer || [204];
    }),
  );
  return Object.assign(self, { settings: { url: self.origin } });
}

describe('any collector', () => {
  it('gets no request of over a million bytes, and smaller ones after a 413', async () => {
    const sink = await collector((body) => body.length > 500_000 && [413]);
    const events = calls(...[4e5, 4e5, 4e5, 2e6, 1].map((size) => 'x'.repeat(size)));
    expect(faultsOf(await attempt(sink.settings, events))).toEqual([]);
    expect(uidsOf(sink)).toBe('e1 e2 e3 e4 e5');
    expect(sink.events[3].unmapped.truncated).toBe(true);
    expect(Math.max(...sink.requests.map(({ body }) => body.length))).toBeLessThan(1e6);
  });

  it.each([[400], [413], [422], [403, '<html>Blocked</html>']])(
    'that answers %d to one event gets the others, and a stub',
    async (status, page = '') => {
      const sink = await collector((body) => body.includes('poison') && [status, page]);
      const outcomes = await attempt(sink.settings, calls('a', 'poison', 'b', 'c'));
      expect(faultsOf(outcomes)).toEqual(['2 refused, stub']);
      expect(uidsOf(sink)).toBe('e1 e3 e4 e2-stub');
      expect(passable(outcomes, 0)).toHaveLength(4);
    },
  );

  it('that refuses everything gets few requests, and nothing is set aside for minutes', async () => {
    const sink = await collector(() => [400]);
    const outcomes = await attempt(sink.settings, calls(...Array(500).fill('a')));
    expect(sink.requests.length).toBeLessThan(50);
    expect([passable(outcomes, 7).length, passable(outcomes, 8).length]).toEqual([0, 10]);
  });

  it.each([401, 403, 404, 429, 500, 503])('that answers %d is asked once', async (status) => {
    const sink = await collector(() => [status]);
    const outcomes = await attempt({ ...sink.settings, batchSize: 2 }, calls('a', 'b', 'c'));
    expect([sink.requests.length, passable(outcomes, 99)]).toEqual([1, []]);
  });

  it('that keeps crashing on one event gets the others in the end, unless it is simply down', async () => {
    const [sink, down] = [
      await collector((body) => body.includes('poison') && [500]),
      await collector(() => [500]),
    ];
    const passed = async ({ settings }) =>
      passable(await attempt(settings, calls('poison', 'a'), { failures: 8 }), 8).length;
    expect([await passed(sink), await passed(down)]).toEqual([2, 0]);
  });

  it('that speaks plain HTTP at an https URL is named as such', async () => {
    const url = (await collector(() => false)).origin.replace('http:', 'https:');
    expect(messageOf(await attempt({ url }, calls('a')))).toMatch(/does not speak TLS.*use http /);
  });

  it.each([
    ['/logs/_bulk?pipeline=a', ': this URL seems to need the format elastic_bulk'],
    ['/services/collector/event', ': this URL seems to need the format splunk_hec'],
    ['/services/collector/raw', ''],
  ])('that refuses ndjson at %s is told%s', async (path, hint) => {
    const url = (await collector(() => [400])).origin + path;
    expect(messageOf(await attempt({ url }, calls('a')))).toBe(
      `the receiver answered with HTTP 400${hint}`,
    );
  });

  it('gets no second stub', async () => {
    const sink = await collector((body) => body.includes('poison') && [400]);
    await attempt(sink.settings, calls('poison'), { retried: [{ seq: 1, stubDelivered: true }] });
    expect(sink.requests).toHaveLength(1);
  });
});

describe('the Bulk API', () => {
  const bulk = (...statuses) => [
    200,
    { errors: true, items: statuses.map((status) => ({ create: { status } })) },
  ];
  async function elastic(...answers) {
    const sink = await started(standIn({}, () => bulk(429)));
    sink.next.push(...answers);
    const send = (events) =>
      attempt({ format: 'elastic_bulk', url: `${sink.origin}/logs/_bulk` }, events);
    const sent = () =>
      sink.requests.map(({ body }) => linesOf(body).flatMap((line) => line.metadata?.uid ?? []));
    return { send, sent };
  }

  it('gets again only the items that it was too busy for', async () => {
    const { send, sent } = await elastic(bulk(201, 429, 409, 503), bulk(201, 429), bulk(201));
    expect(faultsOf(await send(calls('a', 'b', 'c', 'd')))).toEqual([]);
    expect(sent()).toEqual([['e1', 'e2', 'e3', 'e4'], ['e2', 'e4'], ['e4']]);
  });

  it('has not taken an event that went to the failure store', async () => {
    const items = [{ status: 201 }, { status: 201, failure_store: 'used' }];
    const answer = [200, { errors: false, items: items.map((create) => ({ create })) }];
    const { send } = await elastic(answer, bulk(201));
    expect(faultsOf(await send(calls('a', 'b')))).toEqual(['2 refused, stub']);
  });

  it('keeps the cursor before an item that stays too busy', async () => {
    const outcomes = await (await elastic(bulk(201, 429, 201))).send(calls('a', 'b', 'c'));
    expect([faultsOf(outcomes), passable(outcomes, 99).length]).toEqual([['2 failed'], 1]);
  });

  it.each([[[200, '<html>Sign in</html>']], [bulk()], [bulk('201')]])(
    'has taken nothing with the answer %j',
    async (answer) => {
      expect(faultsOf(await (await elastic(answer)).send(calls('a')))).toEqual(['1 failed']);
    },
  );
});

describe('Splunk', () => {
  it.each([false, true])('gets all but a bad event, with useAck %s', async (useAck) => {
    const sink = await started(splunk({ useAck, maxBytes: 6000 }));
    sink.refuses = ({ unmapped }) => unmapped.arguments === '"poison"';
    const outcomes = await attempt(sink.settings, calls('a', 'poison', ...'bcdefghi'));
    expect(faultsOf(outcomes)).toEqual(['2 refused, stub']);
    expect([...new Set(uidsOf(sink).split(' '))].join(' ')).toBe(
      'e1 e3 e4 e5 e6 e7 e8 e9 e10 e2-stub',
    );
  });

  it('has not taken a batch that it never acknowledges, and gets longer the next time', async () => {
    const sink = await started(splunk({ useAck: true }));
    sink.lose = 2;
    for (const [failures, seconds] of [
      [0, 60],
      [1, 120],
    ]) {
      const outcomes = await attempt(sink.settings, calls('a'), { failures });
      expect(faultsOf(outcomes)).toEqual(['1 failed']);
      expect(messageOf(outcomes)).toContain(`did not acknowledge a batch within ${seconds} s`);
    }
    expect(faultsOf(await attempt(sink.settings, calls('a')))).toEqual([]);
    expect(uidsOf(sink)).toBe('e1');
  });

  it.each([
    ['<html>Sign in</html>', ['1 failed']],
    [{ text: 'HEC is healthy', code: 17 }, ['1 failed']],
    [{ text: 'HEC queue is approaching its capacity limit', code: 24 }, []],
    ['', []],
  ])('judges a 200 with %j', async (answer, faults) => {
    const sink = await started(splunk());
    sink.next.push([200, answer]);
    expect(faultsOf(await attempt(sink.settings, calls('a')))).toEqual(faults);
  });

  it('blames no event for a wrong token or index', async () => {
    const sink = await started(splunk());
    const headers = { Authorization: 'Splunk wrong' };
    expect(messageOf(await attempt({ ...sink.settings, headers }, calls('a')))).toContain(
      'the token is not valid',
    );
    sink.next.push([400, { text: 'Incorrect index', code: 7, 'invalid-event-number': 1 }]);
    expect(faultsOf(await attempt(sink.settings, calls('a', 'b')))).toEqual([
      '1 failed',
      '2 failed',
    ]);
  });
});

describe('Microsoft Sentinel', () => {
  it("gets every type of event within its limits and the manual's columns, with one token", async () => {
    const sink = await started(sentinel());
    const large = calls(...Array(30).fill('é'.repeat(25_000)), 'x'.repeat(500_000));
    const events = [...sampleEvents(['plain']), ...large];
    expect(faultsOf(await attempt(sink.settings, events))).toEqual([]);
    expect([sink.events.length, sink.lost]).toEqual([events.length, []]);
    expect([sink.requests.length, sink.entra.requests.length]).toEqual([2, 1]);
  });

  it('gets a new token when it refuses the old, and rests as long as it asks', async () => {
    const sink = await started(sentinel());
    await attempt(sink.settings, calls('a'));
    sink.tokens.clear();
    expect(faultsOf(await attempt(sink.settings, calls('a')))).toEqual([]);
    sink.next.push([429, {}, { 'retry-after': '30' }]);
    const [{ verdict }] = await attempt(sink.settings, calls('a'));
    expect(verdict).toMatchObject({ result: 'failed', restMs: 30_000 });
  });

  it('has taken nothing if something else answers 200', async () => {
    const sink = await started(sentinel());
    sink.next.push([200, '<html>Sign in</html>']);
    expect(faultsOf(await attempt(sink.settings, calls('a')))).toEqual(['1 failed']);
  });

  it("names a wrong secret, and lends it nobody else's token", async () => {
    const sink = await started(sentinel());
    await attempt(sink.settings, calls('a'));
    const oauth = { ...sink.settings.oauth, clientSecret: 'wrong' };
    expect(messageOf(await attempt({ ...sink.settings, oauth }, calls('a')))).toBe(
      'no access token: the receiver answered with HTTP 401, invalid_client, AADSTS7000215',
    );
  });
});
