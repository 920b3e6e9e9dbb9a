import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { connect as connectTls, createSecureContext, TLSSocket } from 'node:tls';
import { Database, migrate } from '#libs/database';
import { readSettings, warningsAbout } from '#libs/platform/config';
import { probeDatabase } from '#libs/platform/postgres';
import { checkDatabase } from '../../apps/cli/src/doctor/database.js';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres, POSTGRES_USER, sql } from '../../tools/harness/postgres.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { EXPIRED, makeCa, pemFile } from '../support/certificates.js';

const [ca, stranger] = [makeCa(), makeCa({ name: 'Another CA' })];
const [client, expired] = [ca.client({ name: 'owner' }), ca.client({ name: 'owner', ...EXPIRED })];
const FILES = {
  CA: pemFile(ca.cert),
  OTHER: pemFile(stranger.cert),
  BUNDLE: pemFile(
    `\ufeff${stranger.cert}# The one in use\n${ca.cert}`.replaceAll('\n', '\r\n'),
    'my ca.pem',
  ),
  DER: pemFile(new X509Certificate(ca.cert).raw),
  CERT: pemFile(client.cert),
  KEY: pemFile(client.key),
  OLDCERT: pemFile(expired.cert),
  OLDKEY: pemFile(expired.key),
};
let postgres;

// The server's certificate names localhost, and not its address. The database `mutual` asks for the client's.
beforeAll(async () => {
  postgres = await Postgres.create();
  await postgres.addManagedDatabase();
  await sql(postgres.url(), 'CREATE DATABASE mutual OWNER owner');
  await sql(postgres.url(), `ALTER ROLE owner PASSWORD 'secret'`);
  for (const name of ['scram', 'clear'])
    await sql(postgres.url(), `CREATE DATABASE ${name} OWNER owner`);
  await postgres.stop();
  const { cert, key } = ca.server({ names: ['localhost'] });
  const files = {
    'server.crt': cert,
    'server.key': key,
    'ca.crt': ca.cert,
    'postgresql.auto.conf': "ssl = on\nssl_ca_file = 'ca.crt'\n",
    'pg_hba.conf': `hostssl mutual all 127.0.0.1/32 cert
      host scram all 127.0.0.1/32 scram-sha-256
      hostssl clear all 127.0.0.1/32 password
      hostssl all all 127.0.0.1/32 trust\n`,
  };
  for (const [name, text] of Object.entries(files)) {
    const file = `${postgres.folder}/${name}`;
    writeFileSync(file, text, { mode: 0o600 });
    if (POSTGRES_USER) chownSync(file, POSTGRES_USER.uid, POSTGRES_USER.gid);
  }
  await postgres.start();
});
afterAll(() => postgres.destroy());

function urlOf(address) {
  const [host, rest] = address.split('/');
  const path = rest.replace(/(?<==)[A-Z]+/g, (name) => encodeURIComponent(FILES[name] ?? name));
  return `postgresql://owner:secret@${host}:${new URL(postgres.url()).port}/${path}`;
}
const configured = (address, variables = {}) =>
  readSettings({ DATABASE_URL: urlOf(address), ...variables }).databaseUrl;

test.each([
  ['localhost/gatehouse?sslmode=verify-full&sslrootcert=CA'],
  ['localhost/gatehouse?sslmode=verify-full&sslrootcert=BUNDLE'],
  ['localhost/scram?sslmode=require&channel_binding=require&sslrootcert=CA'],
  ['localhost/clear?sslmode=require&channel_binding=prefer&sslrootcert=CA'],
  ['localhost/gatehouse?sslrootcert=CA'],
  ['localhost/gatehouse?ssl=require', { PGSSLROOTCERT: FILES.BUNDLE }],
  ['localhost/gatehouse', { PGSSLMODE: 'require', PGSSLROOTCERT: FILES.CA }],
  ['127.0.0.1/mutual?sslmode=verify-ca&uselibpqcompat=true&sslrootcert=CA&sslcert=CERT&sslkey=KEY'],
])('%s connects', async (address, variables = {}) => {
  const url = configured(address, variables);
  expect(await probeDatabase(url)).toBe('none');
  // `start` hands its apps the URL that it has read.
  expect(readSettings({ DATABASE_URL: url, ...variables }).databaseUrl).toBe(url);
});

test.each([
  ['localhost/gatehouse', /Add \?sslmode=verify-full/],
  ['localhost/gatehouse?ssl=false', /Add \?sslmode=verify-full/],
  ...['allow', 'prefer', 'require', 'verify-ca', 'verify-full'].map((mode) => [
    `localhost/gatehouse?sslmode=${mode}`,
    /provider's CA certificate.*sslrootcert=/,
  ]),
  ['localhost/gatehouse?sslmode=verify-full&sslrootcert=system', /provider's CA certificate/],
  ['localhost/gatehouse?sslmode=verify-ca&sslrootcert=OTHER', /provider's CA certificate/],
  ['127.0.0.1/gatehouse?sslmode=require&sslrootcert=CA', /host name.*verify-ca/],
  ['127.0.0.1/gatehouse?sslmode=verify-ca&sslrootcert=CA', /host name.*uselibpqcompat=true/],
  ['localhost/gatehouse?sslmode=verify-ca&uselibpqcompat=true', /provider's CA certificate/],
  ['localhost/gatehouse?sslrootcert=CA&channel_binding=require', /remove channel_binding/],
  ['localhost/clear?sslrootcert=CA&channel_binding=require', /remove channel_binding/],
  ['localhost/scram?channel_binding=require', /remove channel_binding/],
  ['localhost/mutual?sslrootcert=CA', /client certificate that the server trusts/],
  ['localhost/mutual?sslrootcert=CA&sslcert=OLDCERT&sslkey=OLDKEY', /valid client certificate/],
])('%s stops with the remedy, which doctor gives too', async (address, remedy) => {
  await expect(migrate(configured(address))).rejects.toThrow(remedy);
  expect((await checkDatabase(configured(address))).findings).toMatchObject([
    { status: 'failed', fix: expect.stringMatching(remedy) },
  ]);
});

test.each([
  ['sslmode=verify_full', /sslmode of DATABASE_URL must be/],
  ['sslrootcert=MISSING', /sslrootcert of DATABASE_URL cannot be read \(ENOENT\)/],
  ['sslrootcert=DER', /no certificate in PEM.*-inform der/],
  ['sslcert=CERT', /both sslcert and sslkey/],
  ['sslcert=CERT&sslkey=CERT', /no unencrypted key/],
  ['sslcert=CERT&sslkey=OLDKEY', /must be the key of its sslcert/],
])('%s is refused before any connection', (query, cause) => {
  expect(() => configured(`localhost/gatehouse?${query}`)).toThrow(cause);
});

test.each([
  ['sslmode=verify-ca&uselibpqcompat=true&sslrootcert=CA', /whatever the server's name/],
  ['sslmode=require&uselibpqcompat=true&sslrootcert=CA', /whatever the server's name/],
  ['sslmode=require&uselibpqcompat=true', /does not verify/],
  ['sslmode=no-verify', /does not verify/],
])('%s verifies less, and is warned of', async (query, warning) => {
  const address = `127.0.0.1/gatehouse?${query}`;
  expect(await probeDatabase(configured(address))).toBe('none');
  expect(warningsAbout({ DATABASE_URL: urlOf(address) }).join()).toMatch(warning);
});

test('a pool logs in with channel binding too', async () => {
  const url = configured('localhost/scram?sslrootcert=CA&channel_binding=require');
  await migrate(url);
  const database = await Database.connect(url);
  expect(await database.isReachable().finally(() => database.close())).toBe(true);
});

test('with channel binding, no login passes through a go-between that has a valid certificate', async () => {
  const { port } = new URL(postgres.url());
  const [secureContext, SSL_REQUEST] = [
    createSecureContext(ca.server({ names: ['localhost'] })),
    Buffer.from('0000000804d2162f', 'hex'),
  ];
  const between = createServer(async (socket) => {
    const onward = connect(Number(port), '127.0.0.1');
    onward.write(SSL_REQUEST);
    await Promise.all([once(socket, 'data'), once(onward, 'data')]);
    socket.write('S');
    const near = new TLSSocket(socket, { isServer: true, secureContext });
    const far = connectTls({ socket: onward, ca: ca.cert, servername: 'localhost' });
    pipeline(near, far, near, () => undefined);
  });
  await once(between.listen(0, '127.0.0.1'), 'listening');
  const url = configured('localhost/scram?sslrootcert=CA').replace(
    `:${port}/`,
    `:${between.address().port}/`,
  );
  try {
    expect(await probeDatabase(url)).toBe('none');
    for (const mode of ['prefer', 'require'])
      await expect(probeDatabase(`${url}&channel_binding=${mode}`)).rejects.toThrow(
        'channel binding check failed',
      );
  } finally {
    between.close();
  }
});

test('Gatehouse and its jobs run with a private CA and a client certificate', async () => {
  const DATABASE_URL = urlOf(
    'localhost/mutual?sslmode=require&sslrootcert=CA&sslcert=CERT&sslkey=KEY',
  );
  const gatehouse = await Gatehouse.prepare({ DATABASE_URL });
  try {
    await gatehouse.start();
    const tenant = await Tenant.signUp(gatehouse.apiUrl);
    expect(await tenant.verify()).toMatchObject({ status: 'intact' });
    expect(gatehouse.output).not.toMatch(/warning/i);
  } finally {
    await gatehouse.destroy();
  }
});
