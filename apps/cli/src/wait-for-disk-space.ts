import { createServer, STATUS_CODES, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { listen, type Settings } from '#libs/platform/config';
import { diskShortfall } from '#libs/database/embedded';
import { throttledLogger, type Logger } from '#libs/platform/log';

const LOOK_EVERY_MS = 500;

/** Answers all but `/healthz` with 503. */
const refusing = (type: string, bodyFor: (path: string) => object): Server =>
  createServer(({ url = '' }, response) => {
    const path = url.split('?', 1)[0] ?? '';
    const [status, body] = path === '/healthz' ? [200, { status: 'ok' }] : [503, bodyFor(path)];
    response
      .writeHead(status, {
        'content-type': status === 200 ? 'application/json' : type,
        'retry-after': '1',
        connection: 'close',
      })
      .end(JSON.stringify(body));
  });

/** The apps cannot start without their database, so these give their answers for them. */
async function standIns(): Promise<[api: Server, proxy: Server]> {
  const [{ DISK_FULL: reason }, { RPC_ERROR }] = await Promise.all([
    import('#libs/database'),
    import('#libs/mcp'),
  ]);
  const problem = {
    type: 'about:blank',
    title: STATUS_CODES[503],
    status: 503,
    code: 'database_unavailable',
    detail: `Gatehouse cannot start, as ${reason}.`,
  };
  const error = {
    code: RPC_ERROR.refused,
    message: `Gatehouse refused this request: ${reason}.`,
    data: { code: 'audit_unavailable' },
  };
  return [
    refusing('application/problem+json', () => problem),
    refusing('application/json', (path) =>
      path === '/readyz'
        ? { status: 'unavailable', unavailable: ['database'], reason }
        : { jsonrpc: '2.0', id: null, error },
    ),
  ];
}

/** Holds up a start for as long as the disk is too full for the embedded database. */
export async function waitForDiskSpace(
  { dataDir, host, apiPort, proxyPort }: Settings,
  log: Logger,
  signalled: Promise<unknown>,
): Promise<'room' | 'stopped'> {
  // Claiming the data directory says what is wrong with one that cannot be looked at.
  const look = (): Promise<string | undefined> => diskShortfall(dataDir).catch(() => undefined);
  if (!(await look())) return 'room';

  const [api, proxy] = await standIns();
  await listen(api, host, apiPort, 'GATEHOUSE_API_PORT');
  await listen(proxy, host, proxyPort, 'GATEHOUSE_PROXY_PORT');
  const logError = throttledLogger(
    log,
    'the disk is full, and Gatehouse starts once there is room',
  );
  let stopped = false;
  void signalled.then(() => (stopped = true));
  for (let lack; !stopped && (lack = await look()); await sleep(LOOK_EVERY_MS)) logError(lack);
  for (const server of [api, proxy]) server.close().closeAllConnections();
  return stopped ? 'stopped' : 'room';
}
