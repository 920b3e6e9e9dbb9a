import { isMainThread } from 'node:worker_threads';
import type { Config } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';
import { openBus } from '#libs/platform/state';
import { Tunnels } from '#libs/tunnel/routing';

/** Without Redis, the API and the worker reach a proxy only as a thread of `gatehouse start`. */
export const openTunnels = (
  { redisUrl, masterKey }: Config,
  log: Logger,
  { isProxy = false } = {},
): Tunnels =>
  new Tunnels(
    () => openBus(redisUrl, log),
    masterKey,
    isProxy || Boolean(redisUrl) || !isMainThread,
  );
