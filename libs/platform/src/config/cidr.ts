import type ipaddr from 'ipaddr.js';

export type Cidr = [ipaddr.IPv4 | ipaddr.IPv6, number];

export const isWithin = (address: Cidr[0], range: Cidr): boolean =>
  address.kind() === range[0].kind() && address.match(range);
