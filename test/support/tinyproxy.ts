import { rmSync, writeFileSync } from 'node:fs';
import { freePort, Program, temporaryFolder } from '../../tools/harness/program.js';

export const PROXY_PASSWORD = 'proxy-hunter2';

/** A real outbound proxy on loopback, which wants a password. `rules` are lines of its configuration. */
export const startTinyproxy = (...rules) =>
  startOpenTinyproxy(`BasicAuth me ${PROXY_PASSWORD}`, ...rules);

/** It wants no password, though its `variables` hold one. */
export async function startOpenTinyproxy(...rules) {
  const [folder, port] = [temporaryFolder(), await freePort()];
  const lines = [`Port ${port}`, 'Listen 127.0.0.1', 'LogLevel Info'];
  writeFileSync(`${folder}/conf`, `${[...lines, ...rules].join('\n')}\n`);
  const program = await new Program('tinyproxy', ['-d', '-c', `${folder}/conf`])
    .ready(/Accepting connections/)
    .finally(() => rmSync(folder, { recursive: true }));
  const url = `http://me:${PROXY_PASSWORD}@127.0.0.1:${port}`;
  return {
    port,
    url,
    variables: { HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: '', no_proxy: '' },
    /** Such as `CONNECT localhost:443`. */
    asked: () =>
      [...program.output.matchAll(/Request \(.*?\): (\S+ \S+)/g)].map(([, line]) => line),
    stop: () => program.stop('SIGKILL'),
  };
}
