/** What the shared state and BullMQ run on keys, also from scripts, by the least number of arguments. */
const BY_ARGUMENTS = [
  'PING TIME',
  'DEL EXISTS GET HGETALL INCR LLEN LPOP PERSIST PTTL RPOP SCARD SMEMBERS ZCARD ZPOPMIN',
  `BZPOPMIN HDEL HEXISTS HGET HMGET LINDEX LPUSH PEXPIRE PEXPIREAT PUBLISH RPOPLPUSH RPUSH SADD SET SREM
   ZREM ZSCORE`,
  `HINCRBY HMSET HSET LRANGE LREM LSET LTRIM XTRIM ZADD ZCOUNT ZRANGE ZRANGEBYSCORE ZREMRANGEBYRANK
   ZREMRANGEBYSCORE`,
  'XADD',
];

export const PROBE_KEY = 'gatehouse:state:probe';

/** Each with arguments that Redis will queue in a transaction. */
export const NEEDED_COMMANDS: readonly (readonly [name: string, ...values: string[]])[] = [
  ['EVALSHA', '0'.repeat(40), '0'],
  ...BY_ARGUMENTS.flatMap((names, count) =>
    names.split(/\s+/).map((name) => [name, ...Array<string>(count).fill(PROBE_KEY)] as const),
  ),
];
