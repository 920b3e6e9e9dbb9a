import { describeError } from '#libs/platform/log';
import { failed, ok, warning, type Finding } from './finding.js';

export async function checkRedis(url: string | undefined): Promise<Finding[]> {
  if (!url) return [ok('redis', 'Not used, as REDIS_URL is unset. Several proxies would need it.')];
  let info: string;
  try {
    info = await infoAt(url);
  } catch (error) {
    const fix = 'Start Redis, and check the host, port, password and database in REDIS_URL.';
    return [failed('redis', `Cannot connect: ${describeError(error)}.`, fix)];
  }
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  return [
    field('role') === 'slave'
      ? failed('redis', 'It is a replica.', 'Point REDIS_URL at the primary.')
      : ok('redis', `Redis ${field('redis_version') ?? 'of an unknown version'} answers.`),
    checkEviction(field('maxmemory_policy')),
  ];
}

function checkEviction(policy: string | undefined): Finding {
  const fix = 'Set "maxmemory-policy noeviction" in the settings of Redis.';
  if (policy === 'noeviction') return ok('eviction', 'Redis evicts nothing.');
  return policy
    ? failed('eviction', `With ${policy}, Redis may drop jobs, limits and sessions.`, fix)
    : warning('eviction', 'Redis does not tell its policy.', fix);
}

/** Not through `openState`, which writes as it connects. Managed services forbid CONFIG, but not INFO. */
async function infoAt(url: string): Promise<string> {
  const { Redis } = await import('ioredis');
  const redis = new Redis(url, { lazyConnect: true, retryStrategy: () => null });
  // The command itself would only say that the connection is closed.
  const broken = new Promise<never>((_, reject) => redis.on('error', reject));
  try {
    return await Promise.race([broken, redis.connect().then(() => redis.info())]);
  } finally {
    redis.disconnect();
  }
}
