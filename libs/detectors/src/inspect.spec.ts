import fc from 'fast-check';
import { fuzz } from '../../../test/support/fuzz.js';
import { isSensitiveName, KnownSecrets, redactArguments, REDACTED, redactText } from './index.js';

fc.configureGlobal(fuzz(200));

// Assembled here, so that no scanner finds a token in the repository.
const token = (prefix, length = 36) => prefix + 'Z9'.repeat(length / 2);
const pem = (body) => ['BEGIN', 'END'].map((edge) => `-----${edge} PRIVATE KEY-----`).join(body);
const SECRET = 'open/sesame "+" 42';
const known = new KnownSecrets([SECRET]);
const redact = (value, secrets = known) => redactArguments(JSON.stringify(value), secrets);

describe('isSensitiveName', () => {
  it.each([
    'password',
    'DB_PASSWORD',
    'clientSecret',
    'X-API-Key',
    'apikey',
    'accessToken',
    'Authorization',
    'Set-Cookie',
    'connectionString',
    'pin',
  ])('suspects %s', (name) => expect(isSensitiveName(name)).toBe(true));
  it.each([
    'path',
    'key',
    'author',
    'max_tokens',
    'nextPageToken',
    'passenger',
    'shipping',
    'secretary',
  ])('trusts %s', (name) => expect(isSensitiveName(name)).toBe(false));
});

describe('redactText', () => {
  it.each([
    token('ghp_'),
    token('ghk_', 64),
    token('ghi_', 64),
    token('AKIA', 16),
    token('sk-'),
    token('Bearer '),
    [token('eyJ'), token(''), token('')].join('.'),
    pem('\nabc\n'),
  ])('removes token %#', (secret) =>
    expect(redactText(`use ${secret} now`)).toBe(`use ${REDACTED} now`),
  );

  it.each([
    ['postgres://me:hunter2@db/x', 'postgres://me:[redacted]@db/x'],
    ['/a?api_key=hunter2&page=2', '/a?api_key=[redacted]&page=2'],
    ['{"password": "two words", "a": 1}', '{"password": [redacted], "a": 1}'],
    ['Basic understanding of a task-list', 'Basic understanding of a task-list'],
  ])('turns %s into %s', (text, clean) => expect(redactText(text)).toBe(clean));
});

describe('KnownSecrets', () => {
  it.each([
    SECRET,
    encodeURIComponent(SECRET),
    new URLSearchParams({ a: SECRET }).toString().slice(2),
    JSON.stringify(SECRET).slice(1, -1),
    btoa(SECRET),
    Buffer.from(SECRET).toString('hex'),
  ])('removes the spelling %s', (spelling) => {
    expect(known.fromText(`<${spelling}>`)).toBe(`<${REDACTED}>`);
    expect(known.fromJson(JSON.stringify({ [spelling]: [spelling] }))).toBe(
      '{"[redacted]":["[redacted]"]}',
    );
  });

  it.each(['', 'a', 'ab'])('finds it inside base64 after %j', (lead) => {
    expect(known.fromText(btoa(`${lead}${SECRET}!`))).toContain(REDACTED);
  });

  it('sees through any JSON escapes, and keeps the other bytes', () => {
    fc.assert(
      fc.property(fc.array(fc.boolean(), { minLength: SECRET.length }), (escapes) => {
        const spelt = [...SECRET].map((char, at) =>
          escapes[at]
            ? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
            : JSON.stringify(char).slice(1, -1),
        );
        expect(known.fromJson(`[1.0, "\\u0061", "${spelt.join('')}"]`)).toBe(
          '[1.0, "\\u0061", "[redacted]"]',
        );
      }),
    );
  });

  it('removes whole a secret that contains another', () => {
    expect(new KnownSecrets(['hunter2', 'hunter2-more']).fromText('hunter2-more')).toBe(REDACTED);
  });

  it('copes with an empty secret, and with half of a surrogate pair', () => {
    expect(new KnownSecrets(['', 'hunter\ud800']).fromText('a hunter\ud800')).toBe(`a ${REDACTED}`);
  });
});

describe('redactArguments', () => {
  it.each([
    { path: '/a', n: [1.5, null] },
    { password: null, useAuth: true },
    JSON.parse('{"__proto__":{"a":1}}'),
  ])('keeps %j exactly', (value) => {
    expect(JSON.stringify(redact(value))).toBe(JSON.stringify({ value, exact: true }));
  });

  it.each([
    [{ a: [{ password: 1234 }] }, { a: [{ password: REDACTED }] }],
    [{ credentials: { user: 'me' } }, { credentials: REDACTED }],
    [
      { name: 'DB_PASSWORD', value: 'x' },
      { name: 'DB_PASSWORD', value: REDACTED },
    ],
    [{ [SECRET]: token('ghp_') }, { [REDACTED]: REDACTED }],
  ])('redacts case %#', (given, value) => expect(redact(given)).toEqual({ value, exact: false }));

  it('keeps as text the numbers that a double would change', () => {
    expect(redactArguments('[9007199254740993,1e400]', known)).toEqual({
      value: ['9007199254740993', 'Infinity'],
      exact: false,
    });
  });

  it.each([
    ['text', 'x'.repeat(1e6)],
    ['lists', Array(50_000).fill([])],
    ['keys', Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`k${n}`, n]))],
  ])('bounds large %s', (_name, large) => {
    const { value, exact } = redact({ large });
    expect(JSON.stringify(value).length).toBeLessThan(32_768);
    expect(exact).toBe(false);
  });

  it.each([
    ['rows', Array(300).fill({ id: 1, name: 'a name', region: 'north', amount: 12.5 })],
    ['pages', Array(4).fill('x '.repeat(50_000))],
  ])('keeps the small arguments that come after large %s, in their order', (_name, bulk) => {
    const small = { path: '/srv/report.csv', options: { bulk, overwrite: true } };
    const { value } = redact({ bulk, ...small });
    expect(Object.keys(value)).toEqual(['bulk', 'path', 'options']);
    expect(value).toMatchObject({ path: small.path, options: { overwrite: true } });
    expect(JSON.stringify(value).length).toBeLessThan(32_768);
  });

  it('keeps a declared argument behind any number of smaller ones', () => {
    const padding = Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`k${n}`, n]));
    const given = { ...padding, command: 'rm -r /srv/reports' };
    const schema = { properties: { command: {} } };
    expect(redactArguments(JSON.stringify(given), known, given, schema).value).toMatchObject({
      command: given.command,
      '…': expect.stringMatching(/^\[\d+ more\]$/),
    });
  });

  it.each([
    ['grow when redacted', 4, 'pwd=a '.repeat(400), 'rm -r /srv/reports'],
    ['are many', 40, 'x '.repeat(2000), 'y '.repeat(2000)],
  ])('keeps a declared argument whole behind others that %s', (_name, count, text, command) => {
    const padding = Object.fromEntries(Array.from({ length: count }, (_, n) => [`k${n}`, text]));
    const given = { ...padding, command };
    const schema = { properties: { command: {} } };
    const { value } = redactArguments(JSON.stringify(given), known, given, schema);
    expect(value.command).toBe(command);
    expect(JSON.stringify(value).length).toBeLessThan(49_152);
  });

  it('leaves no start of a long token that gets a small share', () => {
    const jwt = `${token('eyJ')}.${token('eyJ', 3000)}.${token('')}`;
    const fields = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`k${n}`, jwt]));
    expect(JSON.stringify(redact(fields).value)).not.toContain('Z9');
  });

  it('cuts nothing of arguments that just fit', () => {
    const value = { a: Array(3).fill('x '.repeat(2000)), b: 'y '.repeat(2000), c: 1 };
    expect(redact(value)).toEqual({ value, exact: true });
  });

  it.each([
    ['a token', token('ghp_'), []],
    ['a known secret', token('', 40), [token('', 40)]],
    ['a long known secret', token('', 2000), [token('', 2000)]],
  ])('leaves no start of %s at a cut, even after text that shrank', (_name, secret, held) => {
    const secrets = new KnownSecrets(held);
    for (const lead of ['', pem('x'.repeat(2000))]) {
      for (let start = 4000; start < 5200; start += 7) {
        const { value } = redact(`${lead.padEnd(start)}${secret} ${'.'.repeat(2000)}`, secrets);
        expect(value.includes('Z9')).toBe(false);
      }
    }
  });
});
