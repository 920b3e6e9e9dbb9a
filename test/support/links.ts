import { setImmediate as turn } from 'node:timers/promises';
import { Link } from '#libs/tunnel/streams';

/** Two ends of a link in memory. While `frozen` is set, the far end hears nothing. */
export function linkPair(onOffer) {
  const pair = { frozen: false, near: undefined, far: undefined };
  const to = (name) => ({
    send: (message) => setImmediate(() => pair.frozen || pair[name].receive(message)),
    close: () => setImmediate(() => pair[name].close()),
  });
  pair.near = new Link(to('far'));
  pair.far = new Link(to('near'), { onOffer });
  return pair;
}

/** Long enough for a few round trips in memory. */
export async function settled() {
  for (let turns = 0; turns < 30; turns++) await turn();
}
