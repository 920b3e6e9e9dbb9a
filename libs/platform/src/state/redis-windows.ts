import type { Redis, Result } from 'ioredis';
import { BUCKETS, type Window } from './shared-state.js';

/**
 * A window is a list of buckets, "expiry:uses before it:uses to its end", so its two ends give its
 * count. Redis's clock is used, as the proxies' clocks may differ. The script takes many spendings,
 * decides them in order, and reads and writes each window once.
 */
const SPEND = `
local time = redis.call('TIME')
local now = time[1] * 1000 + time[2] / 1000
local lengths, spendings = cjson.decode(ARGV[1]), cjson.decode(ARGV[2])
local function bucket(key, index)
  local text = redis.call('LINDEX', key, index)
  if not text then return nil end
  local expiry, before, after = string.match(text, '(%d+):(%d+):(%d+)')
  return { expiry = tonumber(expiry), before = tonumber(before), after = tonumber(after) }
end

local windows = {}
for i, key in ipairs(KEYS) do
  local oldest = bucket(key, 0)
  while oldest and oldest.expiry <= now do
    redis.call('LPOP', key)
    oldest = bucket(key, 0)
  end
  local newest = oldest and bucket(key, -1) or { expiry = 0, after = 0 }
  local step = math.ceil(lengths[i] / ${BUCKETS})
  windows[i] = { key = key, oldest = oldest, newest = newest, start = oldest and oldest.before or 0,
    after = newest.after, expiry = math.ceil(now / step) * step + lengths[i] }
end

-- After a limit was lowered, more than one bucket has to expire.
local function roomAt(window, limit)
  local index, oldest = 0, window.oldest
  while oldest and window.after - oldest.after >= limit do
    index = index + 1
    oldest = bucket(window.key, index)
  end
  return (oldest or window).expiry
end

local outcomes = {}
for n, spending in ipairs(spendings) do
  outcomes[n] = false
  for i, use in ipairs(spending) do
    local window = windows[use[1]]
    if window.after - window.start >= use[2] then
      outcomes[n] = { i - 1, math.ceil(roomAt(window, use[2]) - now) }
      break
    end
  end
  if not outcomes[n] then
    for _, use in ipairs(spending) do windows[use[1]].after = windows[use[1]].after + 1 end
  end
end

for _, window in ipairs(windows) do
  local last = window.newest
  if window.after > last.after and last.expiry >= window.expiry then
    redis.call('LSET', window.key, -1, string.format('%d:%d:%d', last.expiry, last.before, window.after))
  elseif window.after > last.after then
    redis.call('RPUSH', window.key, string.format('%d:%d:%d', window.expiry, last.after, window.after))
    redis.call('PEXPIREAT', window.key, string.format('%d', window.expiry))
  end
end
return { outcomes, math.ceil(now) }`;

/** ARGV has the expiry of a use in each window. The buckets after its own count from one less. */
const GIVE_BACK = `
local time = redis.call('TIME')
for i, key in ipairs(KEYS) do
  local own, later = tonumber(ARGV[i]), {}
  while own > time[1] * 1000 + time[2] / 1000 do
    local text = redis.call('LINDEX', key, -1 - #later)
    local expiry, before, after = string.match(text or '0:0:0', '(%d+):(%d+):(%d+)')
    if tonumber(expiry) < own then break end
    later[#later + 1] = { expiry, tonumber(before), tonumber(after) }
  end
  if #later > 0 and later[#later][3] > later[#later][2] then
    for n, bucket in ipairs(later) do
      local before = n == #later and bucket[2] or bucket[2] - 1
      redis.call('LSET', key, -n, string.format('%s:%d:%d', bucket[1], before, bucket[3] - 1))
    end
  end
end`;

export const WINDOW_SCRIPTS = { spend: { lua: SPEND }, giveBack: { lua: GIVE_BACK } };

/** The outcome of each spending, and Redis's time. */
type Spent = [outcomes: Full[], at: number];

/** Which of a spending's windows is full, and for how long. */
export type Full = readonly [window: number, retryAfterMs: number] | null;

declare module 'ioredis' {
  interface RedisCommander<Context> {
    spend(keyCount: number, ...values: string[]): Result<Spent, Context>;
    giveBack(keyCount: number, ...values: (string | number)[]): Result<null, Context>;
  }
}

export async function spendAll(
  redis: Redis,
  spendings: readonly (readonly Window[])[],
): Promise<Spent> {
  const places = new Map<string, number>();
  const lengths: number[] = [];
  const uses = spendings.map((windows) =>
    windows.map(({ key, rate: { windowMs, limit } }) => {
      const name = `${key}/${windowMs}`;
      // Lua counts from 1, as the length after a push does.
      const place = places.get(name) ?? lengths.push(windowMs);
      places.set(name, place);
      return [place, limit];
    }),
  );
  return redis.spend(places.size, ...places.keys(), JSON.stringify(lengths), JSON.stringify(uses));
}

export async function giveBack(
  redis: Redis,
  windows: readonly Window[],
  at: number,
): Promise<void> {
  const names = windows.map(({ key, rate }) => `${key}/${rate.windowMs}`);
  const expiries = windows.map(({ rate: { windowMs } }) => {
    const step = Math.ceil(windowMs / BUCKETS);
    return Math.ceil(at / step) * step + windowMs;
  });
  await redis.giveBack(names.length, ...names, ...expiries);
}
