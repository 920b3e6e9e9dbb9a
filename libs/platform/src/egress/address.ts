import ipaddr from 'ipaddr.js';
import { isWithin, type Cidr } from '#libs/platform/config';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
/** Azure's host agent has an address in public space, but answers only to the machine itself. */
const AZURE_HOST_AGENT = ipaddr.parseCIDR('168.63.129.16/32');

export const NOT_PUBLIC =
  'it is not a public address, and GATEHOUSE_EGRESS_ALLOW does not include it';

/** NAT64 delivers to the IPv4 address in the last four bytes, so that is the one to judge. */
function destinationOf(address: Address): Address {
  const nat64 = isWithin(address, ipaddr.parseCIDR('64:ff9b::/96'));
  return nat64 ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

/** Why a tenant may not reach this IP address, if it may not. Only public unicast is open by default. */
export function addressRefusal(text: string, allowed: readonly Cidr[]): string | undefined {
  if (!ipaddr.isValid(text)) return 'it is not an IP address';
  const address = destinationOf(ipaddr.process(text));
  if (allowed.some((range) => isWithin(address, range))) return undefined;

  const isPublic =
    address.range() === 'unicast' &&
    !isWithin(address, AZURE_HOST_AGENT) &&
    (address.kind() === 'ipv4' || isWithin(address, GLOBAL_IPV6));
  return isPublic ? undefined : NOT_PUBLIC;
}
