const TIMEOUT_MS = 3000;

/**
 * A part that is down or busy must not hold up a scrape or a probe: it reads as `undefined`.
 * Those who ask meanwhile share the one attempt, so that none pile up behind an outage.
 */
export function sharedRead<T>(
  read: () => Promise<T>,
  timeoutMs = TIMEOUT_MS,
): () => Promise<T | undefined> {
  const waiting = new Set<(value?: T) => void>();
  let reading = false;
  const settle = (value?: T): void => {
    reading = false;
    for (const answer of waiting) answer(value);
  };
  return () =>
    new Promise((resolve) => {
      const answer = (value?: T): void => {
        clearTimeout(timer);
        waiting.delete(answer);
        resolve(value);
      };
      const timer = setTimeout(answer, timeoutMs);
      waiting.add(answer);
      if (reading) return;
      reading = true;
      read().then(settle, () => settle());
    });
}
