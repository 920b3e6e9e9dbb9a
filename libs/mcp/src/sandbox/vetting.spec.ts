import { CommandRefused } from './command.js';
import { findRuntime } from './runtime.js';
import { vetArguments } from './vet-arguments.js';
import { vetEnvironment } from './vet-environment.js';

const vet = (line: string) => () => {
  const [program, ...args] = line.split(' ');
  vetArguments(program, args, ['/srv']);
};
const lines = (text: string) => text.trim().split(/\s*[|\n]\s*/);

it.each(
  lines(`
    node /srv/a.js -e x --eval=y | node --max_old_space_size=256 --no-warnings -- /srv/a.js
    python3 -u /srv/a.py -c x | python3.12 -W ignore -X utf8 -um my_server -c x | python -mserver
    npx -y @scope/server@1.2.3 -c x | npx --package=tools@latest serve | npx -y @scope/git
    uvx mcp-server-git --repository /srv | uvx --from tools==1.0 serve | uv tool run serve
    uv --directory /srv run main.py | uv run --with httpx python /srv/a.py | ruby /srv/a.rb -e`),
)('accepts %s', (line) => expect(vet(line)).not.toThrow());

it.each(
  lines(`
    node | node - | node -- - | node -e x | node -p x | node -pe x | node --eval=x | node --print x
    node --import data:text/javascript,x /srv/a.js | node -r x /srv/a.js | node --require=x /srv/a.js
    node --loader x /srv/a.js | node --experimental_loader=x /srv/a.js | node --env-file=x /srv/a.js
    node --inspect /srv/a.js | node inspect /srv/a.js | node data:text/javascript,x | node -i
    node /dev/stdin | node /srv/../proc/self/environ | node /srv2/a.js | node --no-warnings -e x
    python | python -c x | python -Bc x | python -cx | python -i /srv/a.py | python -u -
    python -m timeit x | python -Bmpdb | python -m code | python -m asyncio.__main__ | python -m
    python -W ignore::a.B /srv/a.py | python -X presite=x /srv/a.py | python /usr/lib/timeit.py x
    npx | npx -c x | npx --call=x | npx --node-options=x a | npx --script-shell x a | npx -yc x
    npx node -e x | npx -y node@22 -e x | npx -p a bash -c x | npx -- sh | npx a;b | npx /bin/sh
    npx a@npm:node -e x | uvx python3.12 -c x | uvx --from a python -c x | uvx python@3.12
    uv run python -c x | uv run - | uv run -m timeit x | uv run sh | uv pip install a | uv run
    uv run --env-file x a | uv tool run ipython | ruby -e x | deno eval x`),
)('refuses %s', (line) => expect(vet(line)).toThrow(CommandRefused));

it.each(
  lines(`
    NODE_OPTIONS | NODE_PATH | LD_PRELOAD | LD_AUDIT | PYTHONPATH | PYTHONSTARTUP | PYTHONHOME
    PYTHONWARNINGS | npm_config_call | PATH | HOME | BASH_ENV | UV_PYTHON | OPENSSL_CONF | A=hunter2`),
)('refuses the variable %s without showing its value', (name) => {
  const check = () => vetEnvironment({ [name]: 'hunter2' });
  expect(check).toThrow(CommandRefused);
  expect(check).not.toThrow('hunter2');
});

it('accepts ordinary variables', () => {
  const names = ['API_KEY', 'NODE_ENV', 'PYTHONUNBUFFERED', 'MEMORY_FILE_PATH', 'LDAP_URL'];
  expect(() => vetEnvironment(Object.fromEntries(names.map((name) => [name, '1'])))).not.toThrow();
});

it('finds only the programs on the allowlist', async () => {
  for (const command of ['node', process.execPath]) {
    expect(await findRuntime(command, ['node'])).toMatchObject({ name: 'node' });
  }
  for (const command of ['sh', '/bin/sh', './node', '/missing/node', 'node -e', '']) {
    await expect(findRuntime(command, ['node'])).rejects.toThrow('allowlist');
  }
  await expect(findRuntime('no-such', ['no-such'])).rejects.toThrow('not installed');
});
