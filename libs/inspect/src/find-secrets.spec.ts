import { findSecrets } from './find-secrets.js';
import { joinStrings } from './strings.js';

// Assembled here, so that no scanner finds a token in the repository.
const token = (prefix, length = 36) => prefix + 'Z9'.repeat(length / 2);
const pem = (body) =>
  ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE KEY-----`).join(body);
const PASSWORD = ['tr0ub', '4dor', '!x'].join('');

function found(result) {
  const { text } = joinStrings(JSON.stringify({ result }));
  return findSecrets(text).map(({ kind, start, end }) => [kind, text.slice(start, end)]);
}

describe('findSecrets', () => {
  it.each([
    ['aws_key', 'id: _', token('AKIA', 16)],
    ['github_token', 'use\n_ now', token('ghp_')],
    ['api_key', '_', token('sk-proj-')],
    ['stripe_key', '_', token('sk_live_')],
    ['slack_token', '_', token('xoxb-')],
    ['google_key', '_', token('AIza')],
    ['jwt', '_', [token('eyJ'), token(''), token('')].join('.')],
    ['authorization', 'Authorization: _', token('Bearer ')],
    ['private_key', 'a\n_\nb', pem(`\n${token('', 64)}\n${token('')}\n`)],
    ['connection_string', 'postgres://app:_@db.internal/x', PASSWORD],
    ['connection_string', 'redis://:_@cache', 'p@ss4word'],
    ['connection_string', 'Server=db;Password=_;Pooling=true', 'correcthorse'],
    ['env_secret', 'PORT=80\nSECRET=_\nDEBUG=1', 'correcthorse'],
    ['env_secret', 'export PASSWORD="_"', 'two words'],
    ['credential', 'password: _', PASSWORD],
    ['credential', '<password>_</password>', PASSWORD],
    ['credential', '/a?key=name&token=_&page=2', token('')],
    ['credential', '{"apiKey": "_"}', token('')],
    [
      'env_secret',
      '[{"name":"HOST","value":"db1.internal"},{"name":"PASSWORD","value":"_"}]',
      PASSWORD,
    ],
    ['env_secret', '- name: SECRET\n  value: _\n- name: PORT', 'correcthorse'],
    ['credential', '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "_"}', PASSWORD],
    ['credential', '{"value": "_", "key": "apiToken"}', PASSWORD],
    ['credential', '<add key="ApiKey" value="_" />', PASSWORD],
    ['credential', 'curl -u deploy:_ https://example.com', PASSWORD],
    ['credential', 'Run:\ncurl -X POST \\\n  --user "deploy:_" example.com', 'two words'],
    ['credential', 'mysql -u root -p_ shop', PASSWORD],
    ['credential', "mysqldump -h db -p'_' shop", 'correcthorse'],
    ['credential', 'sshpass -p _ ssh -p 2222 host', PASSWORD],
    ['credential', 'redis-cli -h cache -a _ ping', PASSWORD],
    ['cookie', 'Cookie: theme=dark; session=_; lang=en', 'a1b2c3d4'],
    ['cookie', 'set-cookie: connect.sid=_; Path=/; HttpOnly\nVary: *', token('s%3A')],
    ['cookie', '{"Set-Cookie": ["id=_; Secure"]}', token('')],
  ])('finds %s in %j', (kind, frame, secret) => {
    expect(found({ text: frame.replace('_', secret) })).toEqual([[kind, secret]]);
  });

  it.each([
    'password=sample123',
    'API_KEY=<your-key>',
    'API_KEY=your_api_key_here',
    'TOKEN=${GITHUB_TOKEN}',
    'DB_PASSWORD=changeme',
    `ghp_${'x'.repeat(36)}`,
    `${token('AKIA', 8)}7EXAMPLE`,
    'postgres://user:password@localhost/db',
    'const password = process.env.DB_PASSWORD;',
    'token = getToken(user1)',
    'password: required',
    'PWD=/home/me',
    '{"name":"DB_PASSWORD","value":"${DB_PASSWORD}"}',
    '[{"name":"HOST","value":"db1.internal"},{"name":"TOKEN"},{"name":"ZONE","value":"eu-west-1a"}]',
    '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: database',
    'curl -u user:password https://example.com',
    'curl -u "$USER:$TOKEN" example.com && docker run -u 1000:1000 app',
    'mysql -u root -p shop --port=3306',
    'docker run --name mysql -p3306:3306 mysql',
    'Cookie: theme=dark; session=<your-session>',
    'Set-Cookie: session=; Domain=app1.eu2.example.org',
    `nextPageToken: ${token('')}`,
    'npm_config_registry_for_this_scope',
    pem('\n...\n'),
  ])('keeps %j', (text) => expect(found({ text })).toEqual([]));

  it.each([
    (value) => ({
      env: [
        { name: 'HOST', value: 'db1.internal' },
        { name: 'DB_PASSWORD', value },
      ],
    }),
    (value) => ({ value, name: 'clientSecret' }),
    (value) => ({ headers: { 'set-cookie': [`sid=${value}; Path=/`] } }),
    (value) => ({ headers: { Cookie: `PHPSESSID=${value}` } }),
  ])('finds pairs and cookies in structured content %#', (holding) => {
    expect(found(holding(PASSWORD))).toEqual([[expect.any(String), PASSWORD]]);
  });
});
