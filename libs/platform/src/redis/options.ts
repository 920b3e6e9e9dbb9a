import { isIP } from 'node:net';
import type { ConnectionOptions } from 'node:tls';
import { readTlsFiles, StartupError, TLS_FILES, withoutBrackets } from '#libs/platform/config';

/** For every connection to Redis, beside its URL. The client would send no server name by itself. */
export function redisOptions(url: string): { tls?: ConnectionOptions } {
  const address = URL.parse(url);
  const query = Object.fromEntries(address?.searchParams ?? []);
  if (address?.protocol !== 'rediss:') {
    if (TLS_FILES.some((name) => query[name]))
      throw new StartupError('REDIS_URL names a certificate, so it must start with rediss://.');
    return {};
  }
  const host = withoutBrackets(address.hostname);
  return {
    tls: { ...readTlsFiles('REDIS_URL', query), servername: isIP(host) ? undefined : host },
  };
}
