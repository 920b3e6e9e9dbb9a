import ipaddr from 'ipaddr.js';
import { addressRefusal } from './address.js';

// Only text is judged here: nothing is looked up or connected to.
it.each([
  '0.0.0.0',
  '127.0.0.1',
  '127.1',
  '2130706433',
  '0x7f.0.0.1',
  '10.0.0.1',
  '172.31.255.255',
  '192.168.0.1',
  '100.64.0.1',
  '169.254.169.254',
  '168.63.129.16',
  '192.0.0.192',
  '198.18.0.1',
  '224.0.0.1',
  '240.0.0.1',
  '255.255.255.255',
  '::',
  '::1',
  '::7f00:1',
  '::ffff:127.0.0.1',
  '::ffff:a00:1',
  '64:ff9b::a00:1',
  '64:ff9b:1::1',
  '2002:7f00:1::',
  '2001::1',
  '2001:db8::1',
  'fd00::1',
  'fe80::1%eth0',
  'fec0::1',
  'ff02::1',
  'localhost',
  '',
])('refuses %j by default', (address) => expect(addressRefusal(address, [])).toBeDefined());

it.each(['8.8.8.8', '172.32.0.1', '::ffff:8.8.8.8', '64:ff9b::808:808', '2606:4700::1'])(
  'accepts the public %s',
  (address) => expect(addressRefusal(address, [])).toBeUndefined(),
);

it.each([
  ['10.1.2.3', true],
  ['::ffff:10.1.2.3', true],
  ['fd00::1', true],
  ['10.2.0.0', false],
  ['::1', false],
])('opens only the allowed ranges: %s is %s', (address, open) => {
  const allowed = ['10.1.0.0/16', 'fd00::/8'].map((range) => ipaddr.parseCIDR(range));
  expect(addressRefusal(address, allowed) === undefined).toBe(open);
});
