import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { ALPHABETS, ARRIVALS, FORMATS, random, spelt } from '../../../../test/support/secrets.js';
import { findSecrets } from './find-secrets.js';
import { joinStrings } from '../strings.js';

// Assembled here, so that no scanner finds a token in the repository.
const token = (prefix, length = 36) => prefix + random(prefix, length);
const pem = (body) =>
  ['BEGIN', 'END'].map((edge) => `-----${edge} RSA PRIVATE KEY-----`).join(body);
const PASSWORD = ['tr0ub', '4dor', '!x'].join('');
const RANDOM = token('');
const JWT = [token('eyJ'), token('eyJ', 80), random('signature', 43)].join('.');
const KEY_ID = `AKIA${random('id', 16, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567')}`;

function found(result) {
  const { text } = joinStrings(JSON.stringify({ result }));
  return findSecrets(text).map(({ kind, start, end }) => [kind, text.slice(start, end)]);
}

/** Checks what is found in a file, in each of the ways in which it may arrive. */
function expectFound(file, ...secrets) {
  for (const [arrival, [wrap, rounds]] of Object.entries(ARRIVALS))
    expect([arrival, found(wrap(file))]).toEqual([
      arrival,
      secrets.map(([kind, secret]) => [kind, spelt(secret, rounds)]),
    ]);
}

describe('a secret', () => {
  it.each([
    ['aws_key', 'id: §', KEY_ID],
    ['github_token', 'use\n§ now', token('ghp_')],
    ['api_key', '§', token('sk-proj-', 400)],
    ['api_key', 'The runner registered with §.', token('glrt-')],
    ['stripe_key', '§', token('sk_live_')],
    ['slack_token', '§', token('xoxb-')],
    ['google_key', '§', token('AIza')],
    ['google_key', '§', `${token('ya29.')}.${RANDOM}`],
    ['jwt', '§', JWT],
    ['authorization', 'Authorization: §', token('Bearer ')],
    ['authorization', '-H "Authorization: §"', `Basic ${btoa(`deploy:${PASSWORD}1`)}`],
    ['credential', 'Authorization: §', token('Token ')],
    ['private_key', 'client-key-data: §', btoa(pem(`\n${token('', 64)}\n`))],
    ['connection_string', 'postgres://app:§@db.internal/x', PASSWORD],
    ['connection_string', 'amqp://app:§@queue', `${random(1, 9)}/${random(2, 9)}`],
    ['connection_string', 'redis://:§@cache', 'p@ss4word'],
    ['connection_string', 'Server=db;Password=§;Pooling=true', 'correcthorse'],
    ['env_secret', 'PORT=80\nSECRET=§\nDEBUG=1', 'correcthorse'],
    ['env_secret', 'export PASSWORD="§"', 'two words'],
    ['env_secret', 'JWT_SECRET=§ # for sessions', RANDOM],
    ['env_secret', 'GITHUB_TOKEN=§ npm run release', RANDOM],
    ['env_secret', 'UPLOAD_TOKEN=§', RANDOM],
    ['env_secret', 'BOT_TOKEN=§', random(1, 8, ALPHABETS.hex)],
    ['env_secret', 'export TOKEN=§', RANDOM],
    ['credential', 'export token=§', RANDOM],
    ['env_secret', 'PUBLIC_DB_PASSWORD=§', RANDOM],
    ['env_secret', 'DB_PASSWORD_PROD=§', token('', 700)],
    ['env_secret', 'environment:\n  - "DB_PASSWORD=§"\n', 'k;4 Zq}&x,9W('],
    ['env_secret', 'docker run -e MYSQL_PWD=§ mysql', PASSWORD],
    ['credential', 'password: §', PASSWORD],
    ['credential', 'password: §', 'Summer2024!'],
    ['credential', 'password: §', 'ladder violet mango trumpet'],
    ['credential', '{"passphrase": "§"}', 'ladder violet mango trumpet'],
    ['credential', '{"password": "§"}', 'blue7-horse-staple'],
    ['credential', '{"password": "§"}', '839201748392'],
    ['credential', '{"password": "§"}', '$ecure(Win7er)'],
    ['credential', '{"password": "§"}', 'Ladder Violet Mango 9!'],
    ['credential', '{"password": {"value": "§"}}', RANDOM],
    ['credential', "{'log': 'a=1\\npassword=§\\nb=2'}", RANDOM],
    ['credential', 'Your new API key is §', RANDOM],
    ['env_secret', 'PAGERDUTY_TOKEN=§', RANDOM],
    ['env_secret', 'MAILGUN_KEY=§', RANDOM],
    ['env_secret', 'DB_PASSWORD=§', 'supersecret'],
    ['env_secret', 'DB_PASSWORD=§', 'purple-secret-llama'],
    ['env_secret', 'DB_PASSWORD=§', 'NorthwindPassword'],
    ['env_secret', 'DB_PASSWORD=§', 'northwindpassword7'],
    ['env_secret', 'SMTP_PASS=§', 'alpine_pass_19'],
    ['env_secret', 'SMTP_PASS=§', 'Irreplaceable7'],
    ['env_secret', 'SMTP_PASS=§', '!Harbour77'],
    ['env_secret', 'SMTP_PASS=§', 'Καλημέρα1999'],
    ['env_secret', 'ADMIN_TOKEN=§', 'Harbour77!'],
    ['connection_string', 'mysql://shop:§@db/shop', 'purple_secret_llama'],
    ['connection_string', 'dsn: shop:§@tcp(db:3306)/shop', PASSWORD],
    ['credential', 'password: §', 'mary.jones1991'],
    ['credential', '{"password": "§"}', 'Harbour#7'],
    ['credential', "SECRET_KEY = '§'", token('django-insecure-', 50)],
    ['credential', '{"token": "§"}', 'ke7ma2ro'],
    ['credential', 'token: §', 'Tu40-meLo6'],
    ['credential', '{"token": "§"}', 'qZ#7v!Kx2'],
    ['credential', 'Key       Value\npassword  §\nuser      ada', RANDOM],
    ['credential', 'token\t§', RANDOM],
    ['credential', '| API key | § |', RANDOM],
    ['credential', 'aws configure set aws_secret_access_key §', RANDOM],
    ['credential', 'docker login -u ada -p § registry.internal', PASSWORD],
    ['env_secret', 'SESSION_SECRET=§', 'keyboard cat'],
    ['credential', '{"password": "§", "user": "a"}', 'k\\"4Z\\\\q\\",x9W'],
    ['credential', 'secret: >-\n  §\nport: 80', RANDOM],
    ['credential', 'password: ${DB_PASSWORD:-§}', RANDOM],
    ['credential', '<password>§</password>', PASSWORD],
    ['credential', '<password><![CDATA[§]]></password>', 'k<4Zq&x>9W!b'],
    ['credential', '<string name="api_key">§</string>', RANDOM],
    ['credential', 'GET /a?key=name&token=§&page=2', RANDOM],
    ['credential', '{"apiKey": "§"}', RANDOM],
    ['credential', 'config["secret"] = b"§"', RANDOM],
    ['credential', 'key = os.getenv("API_KEY", "§")', RANDOM],
    ['credential', 'source.setPassword("§");', RANDOM],
    ['credential', 'const secret =\n  "§";', RANDOM],
    ['credential', 't.user=e,t.password="§",t.port=1', RANDOM],
    ['credential', 'level=warn user=ada password=§ attempt=2', PASSWORD],
    ['credential', 'Created ada. Her password is §.', RANDOM],
    ['credential', '**API key:** `§`', RANDOM],
    ['credential', 'machine git.internal login ada password §', RANDOM],
    ['credential', "CREATE USER ada IDENTIFIED BY '§';", RANDOM],
    ['env_secret', '[{"name":"HOST","value":"db1"},{"name":"PASSWORD","value":"§"}]', PASSWORD],
    ['env_secret', '- name: SECRET\n  value: §\n- name: PORT', 'correcthorse'],
    ['credential', '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "§"}', PASSWORD],
    ['credential', '{"value": "§", "key": "apiToken"}', PASSWORD],
    ['credential', '<add key="ApiKey" value="§" />', PASSWORD],
    ['credential', '<name>db.password</name>\n<value>§</value>', PASSWORD],
    ['credential', 'curl -u deploy:§ https://example.com', PASSWORD],
    ['credential', 'Run:\ncurl -X POST \\\n  --user "deploy:§" example.com', 'two words'],
    ['credential', 'mysql -u root -p§ shop', PASSWORD],
    ['credential', "mysqldump -h db -p'§' shop", 'correct"horse'],
    ['credential', 'sshpass -p § ssh -p 2222 host', PASSWORD],
    ['credential', 'redis-cli -h cache -a § ping', PASSWORD],
    ['credential', 'deploy --api-key § --now', RANDOM],
    ['cookie', 'Cookie: theme=dark; session=§; lang=en', 'a1b2c3d4'],
    ['cookie', 'set-cookie: connect.sid=§; Path=/; HttpOnly\nVary: *', token('s%3A')],
    ['cookie', '{"Set-Cookie": ["id=§; Secure"]}', RANDOM],
  ])('is found as %s in %j', (kind, frame, secret) =>
    expectFound(frame.split('§').join(secret), [kind, secret]),
  );

  it.each([
    (value) => ({ password: value, secret: 'string' }),
    (value) => ({
      env: [
        { name: 'HOST', value: 'db1' },
        { name: 'DB_PASSWORD', value },
      ],
    }),
    (value) => ({ value, name: 'clientSecret' }),
    (value) => ({ args: ['--password', value] }),
    (value) => ({ headers: { 'set-cookie': [`sid=${value}; Path=/`] } }),
    (value) => ({ headers: { Cookie: `PHPSESSID=${value}` } }),
  ])('is found in fields %#', (holding) => {
    expect(found(holding(PASSWORD))).toEqual([[expect.any(String), PASSWORD]]);
  });

  it('is found in JSON that was cut short', () => {
    const json = JSON.stringify({ file: `A=1\nDB_PASSWORD=${RANDOM}\n${'B=2\n'.repeat(50)}` });
    expect(found({ text: json.slice(0, -22) })).toEqual([['env_secret', RANDOM]]);
  });
});

describe('tokens of a known shape', () => {
  it.each([
    ['ghp_', 36, 'letters and digits'],
    ['glpat-', 20, 'base64url'],
    ['sk-', 32, 'hex'],
    ['hf_', 34, 'letters'],
    ['hooks.slack.com/services/T04AB7QX2/B05CD8RY3/', 24, 'letters and digits'],
  ])('are all found: %s', (prefix, length, alphabet) => {
    const tokens = Array.from(
      { length: 500 },
      (_, nth) => prefix + random(nth, length, ALPHABETS[alphabet]),
    );
    expect(found({ text: tokens.join(' and ') }).map(([, secret]) => secret)).toEqual(tokens);
  });
});

describe('a private key', () => {
  const key = generateKeyPairSync('ec', { namedCurve: 'P-384' })
    .privateKey.export({ type: 'pkcs8', format: 'pem' })
    .trim();
  const lines = key.split('\n');

  it('is one secret, from its header to its end', () => {
    expect(found({ text: `a\n${key}\nb` })).toEqual([['private_key', key]]);
  });

  it.each([
    ['whole', key],
    ['cut short', lines.slice(0, -1).join('\n')],
    ['in a comment', lines.map((line) => `# ${line}`).join('\n')],
    ['in joined strings', lines.map((line) => `  "${line}\\n" +`).join('\n')],
    ['in a list', JSON.stringify(lines)],
  ])('loses every line when it is %s', (_how, file) => {
    for (const result of [{ lines }, ...Object.values(ARRIVALS).map(([wrap]) => wrap(file))]) {
      const masked = found(result).join();
      for (const line of lines.slice(1, -1)) expect(masked).toContain(line);
    }
  });
});

describe('random passwords', () => {
  const COUNT = 400;
  const arrivals = Object.values(ARRIVALS);

  it.each(Object.entries(ALPHABETS))('of %s are found whole in every format', (name, alphabet) => {
    const rates = Object.entries(FORMATS).map(([format, [frame, spell]]) => {
      let whole = 0;
      for (let nth = 0; nth < COUNT; nth++) {
        // Half have the shortest length, which is the hardest.
        const length = nth % 2 === 0 ? 12 : 13 + (nth % 37);
        const value = spell(random(name + nth, length, alphabet).replace(/^ | $/g, '_'));
        const [wrap, rounds] = arrivals[(nth >> 1) % arrivals.length];
        const secrets = found(wrap(frame.split('§').join(value)));
        if (secrets.length === 1 && secrets[0][1] === spelt(value, rounds)) whole++;
      }
      return [format, whole / COUNT];
    });
    expect(rates.filter(([, rate]) => rate < 0.99)).toEqual([]);
  });
});

describe('code and documentation', () => {
  it.each([
    'const token = oauth2Token;',
    'let secret = sha256Digest',
    'interface Keys {\n  secret: Uint8Array;\n  privateKey: Ed25519PrivateKey\n}',
    'def sign(self, private_key: x25519.X25519PrivateKey, token: OAuth2Token):',
    'app.config.update(SECRET_KEY=config.secret_key)',
    'connect(\n    PASSWORD=settings.db_password,\n    API_KEY=OPENAI_API_KEY,\n)',
    'password = hashlib.sha256(raw).hexdigest()',
    'auth = HTTPBasicAuth(*auth)',
    'my $pwd = $ftp->pwd;',
    "'password' => static::$password ??= Hash::make('password'),",
    "'password' => 'required|min:8|confirmed',",
    'Credentials: []model.WebAuthnCredential{*credential},',
    'const password = process.env.DB_PASSWORD;',
    'token = getToken(user1)',
    'url = base + "?password=" + quote(pw2) + "&x=1"',
    'auth = f"{user}:{secret}@"',
    'PASSWORD_RULE = 1\npassword = /^(?=.*[A-Z])(?=.*\\d).{8,}$/;',
    't.credentials=e.crossOrigin,n.token=r[Xe(12)],"apiKey"===a||"http"===a',
    '{"next-auth":"^5.0.0-beta.25","generate-password":"~1.7.1","@acme/auth":"workspace:*"}',
    '{"password":"Wachtwoord","wrong_password":"Le mot de passe est incorrect"}',
    '{"password":"the password must have twelve characters"}',
    'System.Xml, Culture=neutral, PublicKeyToken=b77a5c561934e089',
    'arn:aws:secretsmanager:eu-west-1:123456789012:secret:billing-Ca8JGt',
    'postgres://#{user}:#{pass}@db/app',
    'mysql://%s:%s@%s/app and redis://{user}:{password}@cache',
    'postgres://user:password@localhost/db',
    'LINEAR_API_KEY=lin_api_xxx',
    'PAYMENT_SECRET=pk_live_abc123\nMAPS_API_KEY=copy-from-console',
    'OIDC_SECRET=keycloak-client-secret\nMAIL_PASSWORD=mailbox_password',
    'STORAGE_CREDENTIALS=ManagedIdentityCredential',
    `ghp_${ALPHABETS['small letters']}0123456789`,
    'configure(SECRET_KEY=signer)\nconnect(HOST=host, PASSWORD=entered)',
    'private_key: Secp384r1Key\nsecretKey = x25519Seed',
    'type Login struct {\n\tPassword    NullString\n\tCredentials *OAuth2Config\n}',
    'OPENAI_API_KEY=sk-...\nAPP_SECRET=my-app-secret',
    'password=sample123',
    'API_KEY=<your-key>',
    'API_KEY=your_api_key_here',
    'TOKEN=${GITHUB_TOKEN}\nSECRET=$(cat /run/secrets/app)\nPASSWORD=${PASSWORD:?missing}',
    'password: "{{ .Values.db.password | b64enc }}"\ntoken: ${{ secrets.NPM_TOKEN }}',
    'DB_PASSWORD=changeme',
    '"token": "abc123def456"',
    'password: required',
    '<a data-toggle-password="#WalletPassword">\npassword_confirmation: Passordbekreftelse',
    "print(f'JWT_PRIVATE_KEY={b64_jwk(priv_jwk)}')",
    'static ENCRYPTED_TOKEN: LazyLock<Vec<u8>> = x;\n  hashed_token: &[0xC0, 0xFF, 0xEE],',
    '`{"clientSecret": "` + secret + `"}`',
    '<input name="token" value="<?= $token ?>">',
    `checksum/secret: ${random(1, 64, ALPHABETS.hex)}`,
    '{"invalid-password": "kata laluan tidak sah", "s3.secret": "AWS-toegangssleutelgeheim"}',
    '<label for="api-key">{{t(\'api-key-label\')}}</label>',
    'Authorization: `Bearer ${res.jwt ?? ""}`\nAuthorization: Bearer <<API_TOKEN>>',
    'COOKIE_SECRET=`pwgen -1s 32`',
    `{"access_token": "${JWT.slice(0, -44)}..."}`,
    '{"Authorization": "^.+Credential=123/.+$", "illuminate/auth": "^8.12|^9.0|^10.0|^11.0"}',
    'token: env.OIDC_TOKEN_URI || "",',
    'PURGE_AUTH="0 20 0 * * *"\nMYSQL_PASSWORD=mysecretpassword',
    'mailgun+https://KEY:DOMAIN@default and "http://localhost:#{@port}?code=#{@code}"',
    `password: ENC[AES256_GCM,data:${RANDOM}]`,
    'secret: "%env(APP_SECRET)%"\nlicense_key: # [!code ++]',
    'Password: <input name="password" type="password"/><br/>',
    "'password' => env('DB_PASSWORD', ''),",
    'token: Token<T0, T1>\npassword = pbkdf2Hash',
    `GPG_KEY=${random(1, 40, ALPHABETS.hex)}`,
    `{"token": "0x${random(1, 40, ALPHABETS.hex)}"}`,
    'Get tokens with OAuth: [**GitHub Apps**](apps.md)',
    'PWD=/home/me',
    `NEXT_PUBLIC_MAPS_API_KEY=${RANDOM}`,
    `ghp_${'x'.repeat(36)}`,
    `${KEY_ID.slice(0, 13)}EXAMPLE`,
    'npm_config_registry_for_this_scope and Try_npm_i_save_dev_types_Slashnode_2580',
    'Basic POSIX-compliant tools, with Bearer resource_metadata=x',
    '{"name":"DB_PASSWORD","value":"${DB_PASSWORD}"}',
    '[{"name":"HOST","value":"db1.internal"},{"name":"TOKEN"},{"name":"ZONE","value":"eu-west-1a"}]',
    '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: database',
    'curl -u user:password https://example.com',
    'curl -u "$USER:$TOKEN" example.com && docker run -u 1000:1000 app',
    'mysql -u root -p shop --port=3306',
    'docker run --name mysql -p3306:3306 mysql',
    'Cookie: theme=dark; session=<your-session>',
    'Set-Cookie: session=; Domain=app1.eu2.example.org',
    pem('\n...\n'),
    pem('", someRatherLongIdentifierForTheBodyOfTheKey, "'),
  ])('stay as they are: %j', (file) => expectFound(file));
});

/** A result as fields, and as JSON in each kind of text. */
function expectInFields(result, ...secrets) {
  expect(found({ structuredContent: result })).toEqual(secrets);
  for (const indent of [0, 2]) expectFound(JSON.stringify(result, null, indent), ...secrets);
}

describe.each([
  ['credential', RANDOM],
  ['jwt', JWT],
])('a token that would be a %s', (kind, value) => {
  it.each([
    { nextPageToken: '§' },
    { next_records_token: '§' },
    { scrollToken: '§' },
    { NextContinuationToken: '§' },
    { items: [], nextCursor: '§' },
    { pageInfo: { endCursor: '§' } },
    { pagination: { token: '§' } },
    { paging: { limit: 50, total: 900, token: '§' } },
    { next: { token: '§' } },
    { page: { size: 50, token: '§' } },
    { rows: [{ name: 'Ada' }], token: '§', has_more: true },
    { file_token: '§' },
    { nextPageKey: '§' },
    { files: [{ token: '§', name: 'Plan' }] },
    { ClientRequestToken: '§' },
  ])('stays in %j', (result) =>
    expectInFields(JSON.parse(JSON.stringify(result).replace('§', value))),
  );

  it.each([
    'Next page token: §',
    '50 of 900 shown.\nContinuation token: `§`',
    'There are more results. Call again with token="§".',
    'pagination:\n  size: 50\n  token: §',
    'next_cursor=§',
    'The next page token is §',
  ])('stays in %j', (text) => expectFound(text.replace('§', value)));

  it.each([
    { token: '§' },
    { user: { name: 'Ada', homepage: 'ada.dev' }, token: '§', expires_in: 3600 },
    { pagination: { page: 1 }, auth: { token: '§' } },
    { access_token: '§', has_more: false },
    { page_access_token: '§' },
    { nextRefreshToken: '§' },
    { vaultToken: '§' },
  ])('is found in %j', (result) =>
    expectInFields(JSON.parse(JSON.stringify(result).replace('§', value)), [kind, value]),
  );
});

describe('a link', () => {
  const signature = random('signature', 64, ALPHABETS.hex);
  const amazon = `X-Amz-Credential=${KEY_ID}%2F20260101%2Feu-west-1%2Fs3%2Faws4_request&X-Amz-Security-Token=${token('IQoJ', 300)}&X-Amz-Signature=${signature}`;

  it.each([
    `https://b.s3.amazonaws.com/a.pdf?X-Amz-Algorithm=AWS4-HMAC-SHA256&${amazon}`,
    `https://b.s3.amazonaws.com/a.pdf?AWSAccessKeyId=${KEY_ID}&Signature=${RANDOM}%3D&Expires=1`,
    `https://storage.googleapis.com/b/a?X-Goog-Credential=${RANDOM}%2Fauto&X-Goog-Signature=${signature}`,
    `https://acme.blob.core.windows.net/c/a?sv=2024-11-04&sp=r&sig=${RANDOM}%3D`,
    `https://d1.cloudfront.net/a?Policy=${token('eyJ')}&Signature=${RANDOM}&Key-Pair-Id=K2JCJMDEHXQW5F`,
    `https://files.acme.dev/download/81?token=${RANDOM}`,
    `https://cdn.acme.dev/a.mp4?auth_key=${RANDOM}&expires=1&sign=${signature}`,
    `https://files.acme.dev/o/a.png?alt=media&downloadToken=${RANDOM}&auth=${RANDOM}`,
    `https://images.acme.dev/1.png?jwt=${JWT}`,
    `https://files.acme.dev/get/${JWT}/a.pdf`,
    `https://acme.dev/export?access_token=${JWT}`,
  ])('that is signed or downloads stays: %s', (url) => {
    expectInFields({ url });
    expectFound(`Get it at ${url}, or [here](${url}).\n<a href="${url.replaceAll('&', '&amp;')}">`);
    expectFound(JSON.stringify({ url }).replaceAll('/', '\\/').replaceAll('&', '\\u0026'));
  });

  it('stays when it is relative, if its field says that it is one', () => {
    expectInFields({ download_url: `/files/81?token=${RANDOM}` });
  });

  it('stays when it is the URL of an elicitation', () => {
    const url = `https://acme.dev/connect?api_key=${RANDOM}&secret=${RANDOM}`;
    expectInFields({ mode: 'url', message: 'Please connect your account.', url });
  });

  it.each([
    ['google_key', 'https://maps.acme.dev/geocode?address=1&key=§', token('AIza')],
    ['github_token', `https://acme.dev/a?token=§&signature=${signature}`, token('ghp_')],
    ['credential', 'https://api.acme.dev/orders?api_key=§&page=2', RANDOM],
    ['credential', 'https://api.acme.dev/me?access_token=§', RANDOM],
    ['credential', 'https://acme.dev/login?user=ada&password=§', PASSWORD],
    ['jwt', 'https://acme.dev/callback?a=1#id_token=§', JWT],
    ['jwt', 'https://acme.dev/a?page=1,ada,§', JWT],
    ['jwt', 'libsql://db.acme.dev?authToken=§', JWT],
    ['connection_string', `https://ada:§@acme.dev/a?sig=${signature}`, PASSWORD],
    ['aws_key', `https://b.s3.amazonaws.com/a?${amazon}\nsigned with §`, KEY_ID],
  ])('does not shelter a %s in %s', (kind, frame, secret) =>
    expectFound(frame.replace('§', secret), [kind, secret]),
  );
});

describe('a placeholder', () => {
  const PLACEHOLDER = '[masked:secret:7f3a9c21d0]';

  it.each([
    ...Object.values(FORMATS).map(([frame]) => frame),
    'postgres://app:§@db',
    'curl -u ada:§ acme.dev',
    'Cookie: session=§',
  ])('is no secret in %j', (frame) => expectFound(frame.replace('§', PLACEHOLDER)));

  it('hides no secret beside it', () => {
    expectFound(`${PLACEHOLDER}${token('ghp_')}`, ['github_token', token('ghp_')]);
  });
});

describe('any text', () => {
  const PIECES = [
    ...[
      '"',
      "'",
      '`',
      '\\',
      '\\n',
      '\\"',
      '\\u0001',
      '\x01',
      '\x02',
      '\n',
      ' ',
      'é',
      '😀',
      ':',
      ',',
    ],
    ...['token=', 'password: ', '"secret":', '<password>', '</', 'name: DB_PASSWORD', 'value: '],
    ...['://a:', '@', 'https://a/?', 'curl -u a:', 'Cookie: sid=', '-----BEGIN PRIVATE KEY-----'],
    ...[PASSWORD, RANDOM, pem('')],
  ];

  it('gives spans in order, each within one string, that cover a token whatever is around it', () => {
    const noise = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 20 });
    const secret = token('ghp_');
    fc.assert(
      fc.property(noise, noise, noise, fc.boolean(), (a, b, c, isNested) => {
        const file = `${b} ${secret} ${c}`;
        const { text } = joinStrings(
          JSON.stringify({ [a]: [isNested ? JSON.stringify({ [c]: file }) : file, a] }),
        );
        const spans = findSecrets(text);
        spans.forEach(({ start, end }, nth) => {
          expect(start).toBeGreaterThanOrEqual(spans[nth - 1]?.end ?? 0);
          // eslint-disable-next-line no-control-regex
          expect(text.slice(start, end)).toMatch(/^[^\x01\x02]+$/);
        });
        expect(spans.some(({ start, end }) => text.slice(start, end).includes(secret))).toBe(true);
      }),
      fuzz(1000),
    );
  });
});
