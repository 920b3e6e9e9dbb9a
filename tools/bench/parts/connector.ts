import path from 'node:path';
import { eventually, freePort, Program } from '../../harness/program.js';
import { Caller } from '../caller.js';
import { interleave, latencies, median, quantile, sustain } from '../load.js';
import { startEcho } from '../peers/start.js';
import { EVERY_CHECK, requireWholeChain, Rig, type Customer } from '../rig.js';
import { holdTo } from '../target.js';

const [ROUNDS, ALONE_MS, BESIDE_MS] = [4, 1500, 2500];

const SMALL = { tools: ['bench/*', 'private/*'] };
/** The same checks with and without the connector. */
const POLICY = {
  ...EVERY_CHECK,
  deny: EVERY_CHECK.deny.map((rule) => ({ ...rule, ...SMALL })),
  require: EVERY_CHECK.require.map((rule) => ({ ...rule, ...SMALL })),
  approve: EVERY_CHECK.approve.map((rule) => ({ ...rule, ...SMALL })),
};

interface Seat {
  readonly caller: Caller;
  /** The server of its large answers, which has the same route. */
  readonly large: { readonly url: string; readonly tool: string };
}

/** The connector's socket is at the rig's own proxy. */
async function startConnector(rig: Rig, { tenant }: Customer, urls: string[]): Promise<void> {
  const { token } = await tenant.api<{ token: string }>('POST', '/connectors', { name: 'bench' });
  const allowed = urls.flatMap((url) => ['--allow', new URL(url).origin]);
  rig.gatehouse.run(['connector', tenant.proxyUrl, ...allowed], {
    GATEHOUSE_CONNECTOR_TOKEN: token,
  });
  await eventually(
    async () =>
      (await tenant.api<{ status: string }>('GET', '/connectors/bench')).status === 'connected',
  );
}

/** A process of its own fetches the large answers, so that reading them does not delay the clock. */
async function besideLarge({ caller, large }: Seat, apiKey: string): Promise<number[]> {
  const script = path.join(import.meta.dirname, '../peers/downloader.js');
  const downloader = new Program(process.execPath, [script, large.url, large.tool, apiKey]);
  await downloader.ready(/is ready/);
  const times = await latencies(() => caller.call(), BESIDE_MS);
  void downloader.stop();
  await downloader.succeeds();
  return times;
}

const ms = (time: number): number => Number(time.toFixed(2));

/** One server, called with and without a connector, at the connector's proxy and at another. */
export const benchConnector = (): Promise<void> =>
  Rig.during(async (rig) => {
    const [largeServer, port] = await Promise.all([startEcho(), freePort()]);
    try {
      await rig.gatehouse.start('proxy', { GATEHOUSE_PROXY_PORT: String(port) });
      const customer = await rig.addCustomer(POLICY);
      const { tenant, apiKey } = customer;
      await startConnector(rig, customer, [rig.echo.url, largeServer.url]);
      const headers = { authorization: 'Bearer a-stored-credential' };
      for (const server of [
        { name: 'bench-large', url: largeServer.url },
        { name: 'private', url: rig.echo.url, connector: 'bench' },
        { name: 'private-large', url: largeServer.url, connector: 'bench' },
      ])
        await tenant.api('POST', '/servers', { ...server, headers });

      const other = Object.assign(new URL(tenant.proxyUrl), { port }).href;
      const seat = async (url: string, server: string): Promise<Seat> => ({
        caller: await Caller.connect({ url, tool: `${server}__echo`, credential: apiKey }),
        large: { url, tool: `${server}-large__echo` },
      });
      const seats = {
        direct: await seat(tenant.proxyUrl, 'bench'),
        connector: await seat(tenant.proxyUrl, 'private'),
        'direct, other proxy': await seat(other, 'bench'),
        'connector, other proxy': await seat(other, 'private'),
      };
      const settled = (measuring: Promise<number[]>): Promise<number[]> =>
        measuring.finally(() => rig.untilChained());
      await interleave(seats, 1, ({ caller }) => sustain(() => caller.call(), 3000));
      await rig.untilChained();
      const alone = await interleave(seats, ROUNDS, ({ caller }) =>
        settled(latencies(() => caller.call(), ALONE_MS)),
      );
      const beside = await interleave(seats, 2, (each) => settled(besideLarge(each, apiKey)));

      type Name = keyof typeof seats;
      console.table(
        (Object.keys(seats) as Name[]).map((name) => ({
          route: name,
          'median ms': ms(median(alone[name].flat())),
          'p99 ms': ms(quantile(alone[name].flat(), 0.99)),
          'beside 8 MiB: median ms': ms(median(beside[name].flat())),
          'beside 8 MiB: p99 ms': ms(quantile(beside[name].flat(), 0.99)),
        })),
      );
      const added = (name: Name, base: Name): number =>
        median(alone[name].flat()) - median(alone[base].flat());
      holdTo('Added to the median, in ms', added('connector', 'direct'), { atMost: 2 });
      holdTo('By way of another proxy', added('connector, other proxy', 'direct, other proxy'), {
        atMost: 2,
      });
      const p99 = (name: Name): number => quantile(beside[name].flat(), 0.99);
      holdTo(
        'The p99 beside large answers, in times that without a connector',
        p99('connector') / p99('direct'),
        { atMost: 3 },
      );
      await requireWholeChain({ ...customer, caller: seats.connector.caller });
    } finally {
      await largeServer.program.stop();
    }
  });
