import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import ipaddr from 'ipaddr.js';
import type { Settings } from '#libs/platform/config';
import { systemTool } from '../tools.js';
import { helperScript } from './helper.js';
import type { HostRule } from './hosts.js';
import { HostPolicy } from './policy.js';
import { Relay } from './relay.js';

/** The way out of one sandbox. */
export interface GuardedNetwork {
  /** Text for the sandbox's own files, by path. */
  readonly files: Readonly<Record<string, string>>;
  /** Goes before bubblewrap on the command line. `pass` gives bytes a descriptor's number. */
  readonly launcher: (pass: (input: Buffer) => string) => Promise<string[]>;
  /** Serves the process, which needs an IPC channel. Returns its stderr, with Gatehouse's notes. */
  readonly attach: (child: ChildProcess, stderr: Readable) => Readable;
}

const EVERY_ADDRESS = ['0.0.0.0/0', '::/0'].map((range) => ipaddr.parseCIDR(range));

/** Nothing if there are no hosts to reach. */
export function guardedNetwork(
  rules: readonly HostRule[],
  config: Settings,
): GuardedNetwork | undefined {
  if (rules.length === 0) return undefined;
  const policy = new HostPolicy(rules, {
    operator: EVERY_ADDRESS,
    named: config.egressAllow,
    any: config.stdio.egressAllow,
  });
  return {
    files: policy.files,
    launcher: async (pass) => [await systemTool('perl'), `/dev/fd/${pass(helperScript())}`],
    attach: (child, stderr) => new Relay(policy, config.outboundProxies).attach(child, stderr),
  };
}
