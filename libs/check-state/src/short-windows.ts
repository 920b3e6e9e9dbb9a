import { randomUUID } from 'node:crypto';
import { BroadcastChannel, isMainThread } from 'node:worker_threads';
import { MemoryState, type Reservation, type SharedState } from '#libs/platform/state';
import type { FullWindow, RateWindow } from '#libs/policy/engine';
import { isLong } from './long-windows.js';

type Placed = RateWindow & { readonly place: number };
type Full = FullWindow<Placed> | undefined;

const CHANNEL = 'gatehouse/short-windows';
const TIMEOUT_MS = 2000;
const NOTHING: Reservation = { giveBack: () => Promise.resolve() };

/** The braces keep a tenant's windows on one node of a Redis cluster. */
const shortOnes = (tenantId: string, windows: readonly RateWindow[]): Placed[] =>
  windows
    .map(({ key, rate }, place) => ({ key: `{${tenantId}}/${key}`, rate, place }))
    .filter((window) => !isLong(window));

const original = <W extends RateWindow>(
  windows: readonly W[],
  { window, retryAfterMs }: FullWindow<Placed>,
): FullWindow<W> => ({ window: windows[window.place] as W, retryAfterMs });

/** Takes a place in each of the windows that are kept in the shared state, or in none if one is full. */
export async function reserveShortWindows<W extends RateWindow>(
  state: SharedState,
  tenantId: string,
  windows: readonly W[],
): Promise<FullWindow<W> | Reservation> {
  const short = shortOnes(tenantId, windows);
  const reserved = short.length > 0 ? await state.reserve(short) : NOTHING;
  return 'window' in reserved ? original(windows, reserved) : reserved;
}

/** With a last window that never has room, none of them counts a use. */
async function peek(state: SharedState, windows: readonly Placed[]): Promise<Full> {
  if (windows.length === 0) return undefined;
  const never = { key: `${windows[0]?.key}/never`, rate: { limit: 0, windowMs: 1000, text: '' } };
  const full = await state.spend([...windows, { ...never, place: -1 }]);
  return full?.window.place === -1 ? undefined : full;
}

/** Without Redis a proxy keeps them in memory, and shows them to the API in its own process. Returns the function that stops that. */
export function offerShortWindows(state: SharedState): () => void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = (event) => {
    const { id, windows } = (event as { data: { id: string; windows?: Placed[] } }).data;
    if (!windows) return;
    // The channel may have closed meanwhile.
    peek(state, windows)
      .then((full) => channel.postMessage({ id, full }))
      .catch(() => undefined);
  };
  return () => channel.close();
}

function askProxy(windows: readonly Placed[]): Promise<Full | 'unknown'> {
  const [id, channel] = [randomUUID(), new BroadcastChannel(CHANNEL)];
  return new Promise<Full | 'unknown'>((resolve) => {
    setTimeout(() => resolve('unknown'), TIMEOUT_MS).unref();
    channel.onmessage = (event) => {
      const { data } = event as { data: { id: string; full: Full } };
      if (data.id === id) resolve(data.full);
    };
    channel.postMessage({ id, windows });
  }).finally(() => channel.close());
}

/** The first of them that is full, without using any. */
export async function peekShortWindows<W extends RateWindow>(
  state: SharedState,
  tenantId: string,
  windows: readonly W[],
): Promise<FullWindow<W> | undefined> {
  const full = await peek(state, shortOnes(tenantId, windows));
  return full && original(windows, full);
}

/** The same for the API. `unknown` if the windows are in the memory of a proxy in another process. */
export async function peekFromApi<W extends RateWindow>(
  state: SharedState,
  tenantId: string,
  windows: readonly W[],
): Promise<FullWindow<W> | undefined | 'unknown'> {
  if (!(state instanceof MemoryState)) return peekShortWindows(state, tenantId, windows);
  if (windows.every(isLong)) return undefined;
  const full = isMainThread ? 'unknown' : await askProxy(shortOnes(tenantId, windows));
  return full === 'unknown' ? full : full && original(windows, full);
}
