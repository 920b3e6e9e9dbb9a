import type { Cidr } from '#libs/platform/config';
import { LOCALHOST_ALIAS, NAMESERVER, StandInAddresses } from './addresses.js';
import {
  ANY_HOST,
  canonicalAddress,
  covers,
  coversHost,
  isHostName,
  type HostRule,
} from './hosts.js';

/** The private ranges that the egress guard lets through. */
export interface AllowedRanges {
  readonly operator: readonly Cidr[];
  /** For a host that the tenant named. */
  readonly named: readonly Cidr[];
  /** For a host that only `*` covers. */
  readonly any: readonly Cidr[];
}

export interface Destination {
  readonly host: string;
  readonly port: number;
  /** For the egress guard. Without them, `sandbox.hosts` does not cover it. */
  readonly ranges?: readonly Cidr[];
  /** The operator chose the host, so an outbound proxy may be given its name. */
  readonly fromOperator?: boolean;
  /** The client must show that it meant `localhost`, since it wrote the address itself. */
  readonly mustNameLocalhost?: boolean;
}

export const isLoopback = (host: string): boolean =>
  /^((::ffff:)?127(\.\d+){3}|::1|localhost)$/.test(host);

/** Which names one sandbox can look up, and which host it means by an address. It does no I/O. */
export class HostPolicy {
  private readonly standIns: StandInAddresses;

  constructor(
    private readonly rules: readonly HostRule[],
    private readonly allowed: AllowedRanges,
  ) {
    // If any name at all may lead to a private address, the server's own check must not be misled.
    const mayBePrivate = allowed.any.length > 0 && rules.some(({ host }) => host === ANY_HOST);
    this.standIns = new StandInAddresses(mayBePrivate ? 'private' : 'public');
  }

  /** The files that lead a sandbox's lookups to `addressOf`. */
  get files(): Record<string, string> {
    const namesLoopback = this.rules.some(({ host }) => isLoopback(host));
    return {
      '/etc/hosts': `${namesLoopback ? LOCALHOST_ALIAS : '127.0.0.1'} localhost\n127.0.0.1 sandbox`,
      '/etc/resolv.conf': `nameserver ${NAMESERVER}`,
      '/etc/nsswitch.conf': 'hosts: files dns',
    };
  }

  addressOf(asked: string): string | undefined {
    const name = asked.toLowerCase();
    const covered = isHostName(name) && this.rules.some((rule) => coversHost(rule, name));
    return covered ? this.standIns.addressOf(name) : undefined;
  }

  destinationOf(address: string, port: number): Destination {
    // Java and .NET reach IPv4 addresses through IPv6 sockets.
    const ipv4 = address.replace(/^::ffff:(?=\d+\.)/, '');
    const name = ipv4 === LOCALHOST_ALIAS ? 'localhost' : this.standIns.nameAt(ipv4);
    const host = name ?? canonicalAddress(address);
    const named = this.rangesIfNamed(host, port);
    if (named === this.allowed.operator) return { host, port, ranges: named, fromOperator: true };
    if (named) return { host, port, ranges: named };
    // curl and Chromium never look localhost up, and try ::1 for it.
    const local = host === '::1' && this.rangesIfNamed('localhost', port);
    if (local) return { host: 'localhost', port, ranges: local, mustNameLocalhost: true };
    const covered = this.rules.some((rule) => covers(rule, host, port));
    return { host, port, ranges: covered ? this.allowed.any : undefined };
  }

  private rangesIfNamed(host: string, port: number): readonly Cidr[] | undefined {
    const naming = this.rules.filter((rule) => rule.host !== ANY_HOST && covers(rule, host, port));
    if (naming.length === 0) return undefined;
    return naming.some((rule) => rule.fromOperator) ? this.allowed.operator : this.allowed.named;
  }
}

/** Whether a connection's first bytes are HTTP with that `Host`, or TLS with that server name. */
export const namesLocalhost = (opening: Buffer): boolean =>
  /\r\nhost: *localhost[:\r]/i.test(opening.toString('latin1')) ||
  opening.includes('\0\0\tlocalhost');
