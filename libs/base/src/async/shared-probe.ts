/** Anyone may ask for a health check, so all who ask meanwhile share the one that is under way. */
export function sharedProbe(ask: () => Promise<unknown>): () => Promise<boolean> {
  let underWay: Promise<boolean> | undefined;
  return () =>
    (underWay ??= ask()
      .then(
        () => true,
        () => false,
      )
      .finally(() => (underWay = undefined)));
}
