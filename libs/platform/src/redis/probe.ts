import { Redis } from 'ioredis';
import { certificateRemedies, remedyFor, ServiceError, type Remedies } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';
import { NEEDED_COMMANDS, PROBE_KEY } from './commands.js';
import { redisOptions } from './options.js';

/** A service need not tell either. */
export interface RedisFacts {
  readonly version?: string;
  readonly evictionPolicy?: string;
  /** It says that it has no `maxmemory`, and so no policy makes it evict. */
  readonly isUnlimited: boolean;
}

const OLDEST_VERSION = 6;
const TIMEOUT_MS = 5000;
const REFUSED_COMMAND = /NOPERM|unknown command/;

const ALLOW =
  'Enable what is missing. A user with an ACL needs: ~gatehouse:* &gatehouse:* +@all -@dangerous +info';
const NO_CLUSTER = 'Use a Redis with one shard, and with cluster mode off.';
export const EVICTION_REMEDY = 'Set "maxmemory-policy noeviction" in the settings of Redis.';

const REMEDIES: Remedies = [
  ...certificateRemedies('REDIS_URL'),
  [/^ERR_TLS_CERT_ALTNAME_INVALID/, 'Use the host name that the certificate has in REDIS_URL.'],
  [/CROSSSLOT|MOVED|cluster mode/, NO_CLUSTER],
  [REFUSED_COMMAND, ALLOW],
  // A TLS server hangs up on plain text, and may do so before its demand for a certificate is read.
  [
    /ECONNRESET|EPIPE|Connection is closed/,
    'REDIS_URL starts with rediss:// for TLS. If the server wants a client certificate, add sslcert and sslkey.',
  ],
  [
    /WRONGPASS|NOAUTH/,
    'Check the user and the password in REDIS_URL. Percent-encode special characters, such as # as %23.',
  ],
  [/DB index is out of range/, "Correct the database's number in REDIS_URL."],
];

const OTHERWISE =
  'Start Redis, and check the host, port, password and database in REDIS_URL. It starts with rediss:// for TLS, and redis:// without.';

export function cannotConnectToRedis(error: unknown): never {
  if (error instanceof ServiceError) throw error;
  const remedy = remedyFor(error, REMEDIES) ?? OTHERWISE;
  const problem = describeError(error).trim();
  throw new ServiceError('Cannot connect to Redis at REDIS_URL', problem, remedy, error);
}

function refuse(problem: string, remedy: string): never {
  throw new ServiceError('Cannot use Redis at REDIS_URL', problem, remedy);
}

/** True where waiting may help, and no setting need be wrong. */
export const isRedisDown = ({ cause }: Error): boolean =>
  /ECONNREFUSED|E(HOST|NET)UNREACH|EAI_AGAIN/.test(describeError(cause));

export const evictionProblem = ({
  evictionPolicy: policy,
  isUnlimited,
}: RedisFacts): string | undefined =>
  policy && policy !== 'noeviction' && !isUnlimited
    ? `with ${policy}, Redis may drop jobs, limits, sessions and the ids of used tokens`
    : undefined;

export async function requireUsableRedis(url: string): Promise<void> {
  const problem = evictionProblem(await probeRedis(url));
  if (problem) refuse(problem, EVICTION_REMEDY);
}

/**
 * Refuses a Redis that would fail later, and waits for one that is loading its data. It writes nothing, and
 * needs no CONFIG, which managed services forbid.
 */
export async function probeRedis(url: string): Promise<RedisFacts> {
  const redis = new Redis(url, {
    ...redisOptions(url),
    lazyConnect: true,
    retryStrategy: () => null,
    connectTimeout: TIMEOUT_MS,
    commandTimeout: TIMEOUT_MS,
  });
  // A command would only say that the connection is closed.
  const broken = new Promise<never>((_, reject) => redis.on('error', reject));
  try {
    return await Promise.race([broken, redis.connect().then(() => examine(redis))]);
  } catch (error) {
    return cannotConnectToRedis(error);
  } finally {
    redis.disconnect();
  }
}

async function examine(redis: Redis): Promise<RedisFacts> {
  const info = await redis.info();
  const field = (name: string): string | undefined =>
    new RegExp(`^${name}:(\\S+)`, 'm').exec(info)?.[1];
  const version = field('redis_version');
  if (version && parseInt(version) < OLDEST_VERSION)
    refuse(`version ${version} is too old`, `Upgrade to Redis ${OLDEST_VERSION} or later.`);
  if (field('cluster_enabled') === '1') refuse('it is in cluster mode', NO_CLUSTER);
  if (field('(?:redis|server)_mode') === 'sentinel')
    refuse('it is a Sentinel', 'Point REDIS_URL at the primary.');
  if (field('role') === 'slave') refuse('it is a replica', 'Point REDIS_URL at the primary.');

  // A service that hides its shards behind one address refuses keys from several.
  await redis.eval('return 1', 2, PROBE_KEY, 'gatehouse:jobs:probe');
  await redis.subscribe(PROBE_KEY);
  await redis.unsubscribe(PROBE_KEY);
  const missing = await missingCommands(redis);
  if (missing.length > 0) refuse(`it does not allow ${missing.join(', ')}`, ALLOW);
  return {
    version,
    evictionPolicy: field('maxmemory_policy'),
    isUnlimited: field('maxmemory') === '0',
  };
}

/** Redis checks a command's name and rights as it queues it, and this transaction is never run. */
async function missingCommands(redis: Redis): Promise<string[]> {
  // Gatehouse itself needs no transactions.
  if (!(await redis.call('MULTI').catch(() => false))) return [];
  const missing = await Promise.all(
    NEEDED_COMMANDS.map(([name, ...values]) =>
      redis.call(name, ...values).then(
        () => [],
        (error: unknown) => (REFUSED_COMMAND.test(describeError(error)) ? [name] : []),
      ),
    ),
  );
  return missing.flat();
}
