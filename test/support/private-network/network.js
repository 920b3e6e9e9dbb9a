// Two networks and one link. This process is in the first, a namespace that the test has made for it.
//
//   Gatehouse on loopback, a balancer at 192.0.2.1 ── veth ── 192.0.2.2, and the server at 198.51.100.5
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { createServer } from 'node:tls';
import { Program } from '../../../dist/tools/harness/program.js';

export const BALANCER = '192.0.2.1';
export const SERVER = '198.51.100.5';

const ip = (line, before = []) => {
  const [command, ...args] = [...before, 'ip', ...line.split(' ')];
  return execFileSync(command, args, { encoding: 'utf8' });
};

/** Gives a function that runs Node on the private network. */
export async function makeNetworks() {
  if (JSON.parse(ip('-json address')).some(({ addr_info }) => addr_info.length > 0))
    throw new Error('This must run in a new network namespace.');
  const script = 'echo made && exec sleep 300';
  const { child } = await new Program('unshare', ['--net', 'sh', '-c', script]).ready(/made/);
  const enter = ['nsenter', `--net=/proc/${child.pid}/ns/net`];
  ip('link set lo up');
  ip(`link add name public type veth peer name private netns ${child.pid}`);
  ip(`address add ${BALANCER}/30 dev public`);
  ip('link set dev public up');
  ip('link set lo up', enter);
  ip(`address add ${SERVER}/32 dev lo`, enter);
  ip('address add 192.0.2.2/30 dev private', enter);
  ip('link set dev private up', enter);
  return (args, env) => new Program(enter[0], [enter[1], process.execPath, ...args], { env });
}

/** Ends TLS, and hands each connection to the loopback port that `choose` gives. */
export async function startBalancer(certificate, choose) {
  const server = createServer({ ...certificate, noDelay: true }, (socket) => {
    const onward = connect({ host: '127.0.0.1', port: choose(), noDelay: true });
    pipeline(socket, onward, socket, () => undefined);
  });
  await once(server.listen(0, BALANCER), 'listening');
  return `https://${BALANCER}:${server.address().port}`;
}
