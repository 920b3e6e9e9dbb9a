import { chmodSync, existsSync, rmSync, writeFileSync } from 'node:fs';
import { POSTGRES_USER } from '../../tools/harness/postgres.js';
import { freePort, Program, temporaryFolder } from '../../tools/harness/program.js';

/** Debian keeps it off an ordinary user's PATH. */
const PROGRAM = existsSync('/usr/sbin/pgbouncer') ? '/usr/sbin/pgbouncer' : 'pgbouncer';

/** The real PgBouncer before the database at `databaseUrl`, with its own defaults but for `settings`. */
export async function startPgBouncer(databaseUrl, settings) {
  const [url, folder, port] = [new URL(databaseUrl), temporaryFolder(), await freePort()];
  chmodSync(folder, 0o755);
  const all = {
    listen_addr: '127.0.0.1',
    listen_port: port,
    unix_socket_dir: '',
    auth_type: 'trust',
    auth_file: 'users',
    ...settings,
  };
  const lines = Object.entries(all).map(([name, value]) => `${name} = ${value}`);
  writeFileSync(`${folder}/users`, `"${url.username}" ""\n`);
  writeFileSync(
    `${folder}/pgbouncer.ini`,
    ['[databases]', `* = host=127.0.0.1 port=${url.port}`, '[pgbouncer]', ...lines, ''].join('\n'),
  );
  const program = new Program(PROGRAM, ['pgbouncer.ini'], { ...POSTGRES_USER, cwd: folder });
  await program.ready(/process up/);
  url.port = String(port);
  return {
    url: url.href,
    program,
    async stop() {
      await program.stop('SIGKILL');
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
