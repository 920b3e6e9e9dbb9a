import { Egress } from '#libs/platform/egress';
import type { ConnectorName, Tunnels } from '#libs/tunnel/routing';
import { connectorAllows, routeThrough } from '#libs/upstreams/connectors';
import type { BehindConnector } from './auth.js';
import { SetUpFailed } from './faults.js';
import type { Sender } from './provider-tls.js';

/** For setting up one server's auth. */
export interface RouteFinder {
  readonly egress: Sender;
  /** Which of these URLs' origins are behind the server's connector, if it has one. */
  settle(urls: readonly (string | undefined)[]): Promise<BehindConnector | undefined>;
}

/**
 * A private server's provider may be private too, or public. Its connector's `--allow` decides that
 * once, at set-up. So no connector can later draw a public provider's secrets to itself, and none
 * for a private provider is ever sent directly.
 */
export class ProviderRoutes {
  constructor(
    private readonly direct: Egress,
    private readonly tunnels: Tunnels,
  ) {}

  egressFor(connector: BehindConnector | undefined): Sender {
    if (!connector) return this.direct;
    return this.split(connector, (origin) => Promise.resolve(connector.origins.includes(origin)));
  }

  finder(tenantId: string, server: { url: string; connector?: string }): RouteFinder {
    if (!server.connector) return { egress: this.direct, settle: () => Promise.resolve(undefined) };
    const connector = { tenantId, name: server.connector };
    const answers = new Map([[new URL(server.url).origin, true]]);
    const isBehind = async (origin: string): Promise<boolean> => {
      const answer =
        answers.get(origin) ??
        (await connectorAllows(this.tunnels, connector, origin).catch((cause: Error) => {
          throw new SetUpFailed(cause.message, { cause });
        }));
      answers.set(origin, answer);
      return answer;
    };
    return {
      egress: this.split(connector, isBehind),
      async settle(urls) {
        for (const url of urls.flatMap((text) => URL.parse(text ?? '') ?? []))
          await isBehind(url.origin);
        return { ...connector, origins: [...answers.keys()].filter((one) => answers.get(one)) };
      },
    };
  }

  private split(connector: ConnectorName, isBehind: (origin: string) => Promise<boolean>): Sender {
    const through = routeThrough(this.tunnels, connector);
    return new Egress(async (hop) =>
      (await isBehind(hop.origin)) ? through(hop) : this.direct.send(hop),
    );
  }
}
