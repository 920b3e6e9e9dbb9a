import type { Result } from 'ioredis';
import type { Redemption } from './shared-state.js';

/**
 * KEYS[1] says since when the record is whole. It names the server's run, because a Redis that
 * came back from a snapshot, or a replica that took over, has the key but may lack recent ids.
 */
const RECORD_START = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local info = redis.pcall('INFO', 'server')
local run = type(info) == 'string' and string.match(info, 'run_id:(%x+)') or ''
local known, since = string.match(redis.call('GET', KEYS[1]) or '', '^(%x*):(%d+)$')
if known ~= run then
  since = string.format('%d', now)
  redis.call('SET', KEYS[1], run .. ':' .. since)
end`;

/** KEYS[2] is a sorted set of ids by expiry. Expired ones go a few at a time, so Redis never stalls. */
const REDEEM = `${RECORD_START}
local expired = redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now, 'LIMIT', 0, 100)
if #expired > 0 then redis.call('ZREM', KEYS[2], unpack(expired)) end
if tonumber(redis.call('ZSCORE', KEYS[2], ARGV[1]) or 0) > now then return 'repeat' end
if tonumber(ARGV[3]) < tonumber(since) then return 'unknowable' end
if redis.call('ZCARD', KEYS[2]) >= tonumber(ARGV[4]) then return 'full' end
redis.call('ZADD', KEYS[2], string.format('%d', now + ARGV[2]), ARGV[1])
if redis.call('PTTL', KEYS[2]) < tonumber(ARGV[2]) then redis.call('PEXPIRE', KEYS[2], ARGV[2]) end
return 'first'`;

export const RECORD_KEY = 'tickets-since';

export const TICKET_SCRIPTS = {
  startRecord: { lua: RECORD_START, numberOfKeys: 1 },
  redeem: { lua: REDEEM, numberOfKeys: 2 },
};

declare module 'ioredis' {
  interface RedisCommander<Context> {
    startRecord(recordKey: string): Result<null, Context>;
    redeem(
      recordKey: string,
      book: string,
      id: string,
      ttlMs: number,
      unusedBefore: number,
      capacity: number,
    ): Result<Redemption, Context>;
  }
}
