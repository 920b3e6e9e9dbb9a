import type { Config } from '#libs/platform/config';
import type { Logger } from '#libs/platform/log';
import { openBus } from '#libs/platform/state';
import { Tunnels } from '#libs/tunnel/routing';

export const openTunnels = ({ redisUrl, masterKey }: Config, log: Logger): Tunnels =>
  new Tunnels(() => openBus(redisUrl, log), masterKey);
