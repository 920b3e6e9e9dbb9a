import { generateKeyPairSync } from 'node:crypto';
import { ALPHABETS, ARRIVALS, random, spelt } from '../../../../test/support/secrets.js';
import { findSecrets } from './find-secrets.js';
import { joinStrings } from '../strings.js';

const RANDOM = random('value', 16);
const JWT = [`eyJ${random(1, 30)}`, `eyJ${random(2, 80)}`, random(3, 43)].join('.');
const KEY_ID = `ASIA${random('id', 16, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567')}`;

function found(result) {
  const { text } = joinStrings(JSON.stringify({ result }));
  return findSecrets(text).map(({ start, end }) => text.slice(start, end));
}

function expectInFile(file, ...secrets) {
  for (const [arrival, [wrap, rounds]] of Object.entries(ARRIVALS))
    expect([arrival, found(wrap(file))]).toEqual([arrival, secrets.map((s) => spelt(s, rounds))]);
}

function expectInFields(result, ...secrets) {
  expect(found({ structuredContent: result })).toEqual(secrets);
  for (const indent of [0, 2]) expectInFile(JSON.stringify(result, null, indent), ...secrets);
}

describe('the end of a private key', () => {
  const end = generateKeyPairSync('ed25519')
    .privateKey.export({ type: 'pkcs8', format: 'pem' })
    .trim()
    .split('\n')
    .at(-1);
  const body = [random(4, 64), `${random(5, 30)}+/${random(6, 32)}`, 'q8Zk3w=='];
  const lines = [...body, end];

  it.each([
    ['alone', lines.join('\n')],
    ['as the context of a diff', `@@ -9,5 +9,5 @@\n     ${lines.join('\n     ')}\n-a: 1\n+a: 2`],
    ['removed', `-${lines.join('\n-')}`],
    ['added', `+${lines.join('\n+')}`],
    ['with escaped line breaks', `${lines.join('\\n')}\\n',`],
    ['in joined strings', lines.map((line) => `  '${line}\\n' +`).join('\n')],
  ])('is found %s', (_how, file) => expectInFile(file, ...body));

  it('is found in a list', () => expectInFields({ lines }, ...body));

  it('is found when only its last line shows', () =>
    expectInFile(lines.slice(-2).join('\n'), body[2]));

  it.each([
    `${body.join('\n')}\n-----END CERTIFICATE-----`,
    `The file ends with this line\n${end}`,
    `${'x'.repeat(64)}\n${end}`,
    `const footer='${end}';`,
  ])('is not in %j', (file) => expectInFile(file));
});

describe('a value that is masked once', () => {
  it.each(['r4#Tn8wQz2Kd', 'Harbour2024!', 'r4"Tn8\\wQz2Kd', random(7, 300)])(
    'is masked throughout: %s',
    (value) =>
      expectInFile(`was ${value}.\n-PG_PASSWORD=${value}\n+PG_LOGIN=${value}`, value, value, value),
  );

  it('is masked in other fields, and without its scheme', () =>
    expectInFields(
      { sent: `Bearer ${RANDOM}9`, note: `${RANDOM}9` },
      `Bearer ${RANDOM}9`,
      `${RANDOM}9`,
    ));

  it('is masked among thousands that start and end alike', () => {
    const values = Array.from({ length: 3000 }, (_, nth) => `app_live_${random(nth, 24)}_eu_west1`);
    const text = values.map((value) => `API_KEY=${value}\nCOPY=${value}`).join('\n');
    expect(found({ text })).toHaveLength(6000);
  });

  it('stays elsewhere if it is a plain word', () =>
    expectInFile('DB_PASSWORD=warehouse\nDB_NAME=warehouse', 'warehouse'));
});

describe('a command that is written as a list', () => {
  describe.each([
    [['CMD', 'redis-cli', '-h', 'db', '-a', '§', 'ping']],
    [['CMD', '/usr/bin/mysqladmin', 'ping', '-p§']],
    [['curl', '-f', '-u', 'ada:§', 'localhost']],
    [['sshpass', '-p', '§', 'ssh', '-p', '2222']],
    [['docker', 'login', '-u', 'ada', '-p', '§']],
    [['serve', '--api-key', '§', '--port', '80']],
    [['serve', '--db-password', '§']],
  ])('%j', (frame) => {
    it.each([RANDOM, 'Harbour2024!'])('loses %s', (secret) => {
      const command = frame.map((item) => item.replace('§', secret));
      expectInFields({ command }, secret);
      expectInFile(`test: ['${command.join("', '")}']`, secret);
      expectInFile(`test: [${command.join(', ')}]`, secret);
      expectInFile(`args:\n  - ${command.join('\n  - ')}\nimage: app`, secret);
      expectInFile(`args:\n  - "${command.join('"\n  - "')}"\nimage: app`, secret);
    });
  });

  it.each([
    [['mysql', '-u', 'root', '-p', 'shop']],
    [['redis-cli', '-a', '${REDIS_PASSWORD}', 'ping']],
    [['serve', '--password', '--verbose2']],
    [['serve', '--api-key', '$(API_KEY)']],
  ])('stays in %j', (command) => {
    expectInFields({ command });
    expectInFile(`- ${command.join('\n- ')}`);
  });
});

describe('what the client must send back', () => {
  it.each([
    { nextKey: JWT },
    { LastEvaluatedKey: JWT },
    { exclusive_start_key: JWT },
    { LastEvaluatedKey: { orderId: { S: JWT } } },
    { nextKey: { id: JWT } },
  ])('stays in result %#', (result) => expectInFields(result));

  it('shelters no token beside it', () => {
    expectInFields({ LastEvaluatedKey: { id: 7 }, jwt: JWT }, JWT);
    expectInFields({ LastEvaluatedKey: null, access_token: JWT }, JWT);
  });

  const session = random('session', 900);
  const policy = btoa(JSON.stringify({ expiration: '2030-01-01T00:00:00Z', conditions: [] }));
  const fields = {
    key: 'uploads/a.png',
    'X-Amz-Credential': `${KEY_ID}/20300101/eu-west-1/s3/aws4_request`,
    'X-Amz-Security-Token': session,
    Policy: policy,
    'X-Amz-Signature': random(8, 64, ALPHABETS.hex),
  };

  it('stays in a presigned POST', () => {
    expectInFields({ url: 'https://b.s3.amazonaws.com/', fields });
    expectInFields({ AWSAccessKeyId: KEY_ID, policy, signature: `${random(9, 27)}=` });
    for (const spell of [(n, v) => `<input name="${n}" value="${v}">`, (n, v) => `-F ${n}=${v}`])
      expectInFile(
        Object.entries(fields)
          .map(([name, value]) => spell(name, value))
          .join('\n'),
      );
  });

  it('is only the fields of a whole form', () => {
    expectInFields({ fields, SecretAccessKey: RANDOM }, RANDOM);
    expectInFields({ 'X-Amz-Security-Token': session }, session);
  });
});

describe('examples and references', () => {
  it.each(['Mockingbird7!', 'Fakenham1984', 'Yourcenar#51', 'Replacements9!', 'Unmasked77!'])(
    'do not include %s',
    (value) => expectInFile(`DB_PASSWORD=${value}`, value),
  );

  it.each([
    'API_KEY=yourapikey1\nDB_PASSWORD=wrongpass\nAPP_SECRET=replaceme1\nDB_PASS=mock-1234x',
    'SECRET_KEY=$(openssl rand -hex 32)',
    'SECRET_KEY=$(./bin/mk-key.sh -n32)',
    'export SECRET_KEY="$(op read op://ci/k8s/b64)"',
    'SECRET_KEY=$(date|md5sum)',
    'SECRET_KEY=$(LC_ALL=C tr -dc a-z </dev/urandom)',
    'SECRET_KEY=$(</run/k3y)',
    'Resource: arn:aws:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:billing-Ca8JGt',
    'arn:aws:secretsmanager:*:*:secret:Xq7vZk2P-Ca8JGt',
    'valueFrom: arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-password:Xq7vZk2PCa8JGt',
    'postgresql://scott:tiger@localhost/test',
  ])('stay in %j', (file) => expectInFile(file));

  it.each([
    ['postgresql://ada:§@db/shop', 'tiger'],
    ['DB_PASSWORD=§', 'P@ssw0rd'],
    ['amqp://app:§@queue', 's3cr3t'],
    ['mysql -u app -p§', 'Pa55w0rd'],
    ['{"password": "§"}', 'P@ssw0rd2024'],
    ['role=arn:aws:iam::123456789012:role/ci&password=§', RANDOM],
  ])('do not shelter %s', (frame, secret) => expectInFile(frame.replace('§', secret), secret));
});
