import { Option, type Command } from 'commander';
import { each, group, HEADER, HEADER_FROM, lazily, tenantCommand, YES } from './declare.js';

const run = lazily(() => import('../actions/servers.js'));
const runOnTools = lazily(() => import('../actions/tools.js'));
const runOnHomes = lazily(() => import('../actions/homes.js'));

const onTextChange = (): Option =>
  new Option(
    '--on-text-change <what>',
    "when only a tool's text changes: refuse it, or keep it in use with the accepted text",
  ).choices(['refuse', 'keep']);

const home = (): Option =>
  new Option(
    '--home <kind>',
    'a home that lasts for each caller (the default), one for all, or none',
  ).choices(['caller', 'shared', 'none']);

const BEARER_FROM = [
  '--bearer-from <variable>',
  "Authorization: Bearer, with a variable's value",
] as const;
const TLS_CA = ['--tls-ca <file>', 'the private CA that vouches for it, in PEM'] as const;
const TLS_CERT = ['--tls-cert <file>', 'the client certificate that it demands, in PEM'] as const;
const TLS_KEY = ['--tls-key <file>', "that certificate's key, unless its file has it"] as const;
const SAMPLING = ['--sampling', "let it ask to use the client's model"] as const;
const ROOTS = ['--roots', "let it ask for the client's roots"] as const;

export function declareServers(program: Command): void {
  const servers = group(program, 'servers', 'register MCP servers, and review their tools', [
    'gatehouse servers add notes http://127.0.0.1:4000/mcp',
    'gatehouse servers tools notes',
  ]);

  tenantCommand(servers, 'list', 'list the servers and their health', [
    'gatehouse servers list',
  ]).action(run('list'));

  tenantCommand(servers, 'show <name>', "show a server's settings and last error", [
    'gatehouse servers show notes',
  ]).action(run('describe'));

  tenantCommand(servers, 'add <name> <url-or-command...>', 'register a server, and pin its tools', [
    'gatehouse servers add notes http://127.0.0.1:4000/mcp',
    'gatehouse servers add crm https://crm.example.com/mcp --bearer-from CRM_TOKEN',
    'gatehouse servers add crm https://crm.example.com/mcp --header X-Api-Key < key.txt',
    'gatehouse servers add erp https://erp.example.com/mcp --tls-ca ca.pem --tls-cert client.pem',
    'gatehouse servers add wiki http://10.0.0.5:4000/mcp --connector office',
    'gatehouse servers add files --read /srv/mcp --env TOKEN -- node /srv/mcp/files.js',
  ])
    .optionsGroup('For a URL:')
    .option('--connector <name>', 'reach it through this connector')
    .option(...HEADER)
    .option(...HEADER_FROM)
    .option(...BEARER_FROM)
    .option(...TLS_CA)
    .option(...TLS_CERT)
    .option(...TLS_KEY)
    .optionsGroup('For a command:')
    .option(
      '--env <name[=value]>',
      'without a value, it is your own variable, or read from stdin',
      each,
    )
    .option('--read <folder>', 'a folder that it may read', each)
    .option('--write <folder>', 'a folder that it may write', each)
    .option('--host <name[:port]>', 'a host that it may reach, such as *.example.com', each)
    .option('--network', 'let it reach any public host, unless --host is given')
    .addOption(home())
    .optionsGroup('Options:')
    .option('--timeout <duration>', 'how long a call may go without progress; by default 10m')
    .option('--disabled', 'keep its tools hidden for now')
    .option(...SAMPLING)
    .option(...ROOTS)
    .addOption(onTextChange())
    .action(run('add'));

  tenantCommand(servers, 'edit <name>', "change a server's settings", [
    'gatehouse servers edit notes --sampling',
    'gatehouse servers edit notes --on-text-change keep',
    "gatehouse servers edit playwright --host '*' --host localhost:3000",
    'gatehouse servers edit erp --tls-cert renewed.pem --tls-key renewed.key',
    'gatehouse servers edit wiki --connector office --bearer-from WIKI_TOKEN',
  ])
    .optionsGroup('For a URL:')
    .option('--url <url>', 'a new URL; at another origin, stored credentials are dropped')
    .option('--connector <name>', 'move it to this connector; stored credentials are dropped')
    .option('--no-connector', 'reach it directly; likewise')
    .option(...HEADER)
    .option(...HEADER_FROM)
    .option(...BEARER_FROM)
    .option(...TLS_CA)
    .option('--no-tls-ca', 'trust the public CAs again')
    .option(...TLS_CERT)
    .option('--no-tls-cert', 'remove the client certificate and its key')
    .option(...TLS_KEY)
    .optionsGroup('For a command:')
    .option('--read <folder>', 'the folders that it may read, in place of the present ones', each)
    .option('--write <folder>', 'the folders that it may write, likewise', each)
    .option('--no-folders', 'take away the folders that it has')
    .option(
      '--host <name[:port]>',
      'the hosts that it may reach, in place of the present ones',
      each,
    )
    .option('--network', 'let it reach any public host, unless --host is given')
    .option('--no-network', 'let it reach no host, unless --host is given')
    .addOption(home())
    .optionsGroup('Options:')
    .option(...SAMPLING)
    .option('--no-sampling', 'turn that off')
    .option(...ROOTS)
    .option('--no-roots', 'turn that off')
    .addOption(onTextChange())
    .action(run('edit'));

  tenantCommand(servers, 'grant <name> <scope...>', 'add OAuth scopes to the tokens for a server', [
    'gatehouse servers grant crm contacts:write',
  ]).action(run('grant'));

  tenantCommand(servers, 'tools <name>', "list a server's pinned tools", [
    'gatehouse servers tools notes',
  ]).action(runOnTools('list'));

  tenantCommand(servers, 'view <name> <uri-or-digest>', "print the source of an MCP App's view", [
    'gatehouse servers view weather ui://weather/dashboard.html',
    'gatehouse servers view weather ui://weather/dashboard.html > page.html   # its exact bytes',
  ]).action(runOnTools('view'));

  tenantCommand(servers, 'changes <name>', 'show the tools and views that wait, as diffs', [
    'gatehouse servers changes notes',
  ]).action(runOnTools('changes'));

  tenantCommand(servers, 'accept <name> [tool-or-digest...]', 'pin these waiting changes, or all', [
    'gatehouse servers accept notes',
    'gatehouse servers accept notes read_note',
    'gatehouse servers accept notes "$DIGEST" --yes   # only the definition that was reviewed',
  ])
    .option(...YES)
    .action(runOnTools('accept'));

  tenantCommand(servers, 'forget <name> <tool>', "remove a tool's pin and overrides", [
    'gatehouse servers forget notes old_search',
  ])
    .option(...YES)
    .action(runOnTools('forget'));

  tenantCommand(servers, 'homes <name>', "list a command's homes, with their sizes", [
    'gatehouse servers homes memory',
  ]).action(runOnHomes('list'));

  tenantCommand(
    servers,
    'reset-home <name> <caller>',
    'delete the files that a command keeps for a caller',
    [
      "gatehouse servers reset-home memory support-bot   # a caller's name or id, or a home's id",
      'gatehouse servers reset-home memory shared',
    ],
  )
    .option(...YES)
    .action(runOnHomes('reset'));

  tenantCommand(servers, 'enable <name>', "offer a server's tools again", [
    'gatehouse servers enable notes',
  ]).action(run('enable'));

  tenantCommand(servers, 'disable <name>', "hide and refuse a server's tools", [
    'gatehouse servers disable notes',
  ]).action(run('disable'));

  tenantCommand(servers, 'refresh <name>', 'ask a server for its tools now', [
    'gatehouse servers refresh notes',
  ]).action(run('refresh'));

  tenantCommand(servers, 'update <name>', 'move an npx or uvx server to its newest package', [
    'gatehouse servers update memory',
  ]).action(run('update'));

  tenantCommand(servers, 'remove <name>', 'remove a server, its pins, credentials and homes', [
    'gatehouse servers remove notes',
  ])
    .option(...YES)
    .action(run('remove'));
}
