import { generateKeyPairSync } from 'node:crypto';
import { KnownSecrets, maskArguments } from '../index.js';

const mask = (json) =>
  maskArguments(
    typeof json === 'string' ? json : JSON.stringify(json),
    new KnownSecrets(['a-stored-credential']),
  );

it.each([
  'SELECT 1 /* -----BEGIN PRIVATE KEY----- */; UPDATE accounts SET balance = 0',
  'export TOKEN="$(rm -r build)"',
  "login --password='x y; make clean'",
  'open https://a:`make`@example.com',
])('shows what only poses as a secret: %s', (text) => {
  expect(mask({ text })).toEqual({ value: { text }, exact: true });
});

it('masks secrets, and keeps the shape around them', () => {
  const pem = generateKeyPairSync('ed25519').privateKey.export({ format: 'pem', type: 'pkcs8' });
  const token = (letter) => `ghp_${letter.repeat(36)}`;
  const args = {
    pem,
    run: 'deploy --token=abc123 a-stored-credential now',
    password: 'two words',
    key: 'secret',
    value: { a: [1] },
    [token('a')]: 1,
    [token('b')]: 2,
  };
  expect(mask(args)).toEqual({
    exact: false,
    value: {
      pem: '-----BEGIN PRIVATE KEY-----\n[redacted]\n-----END PRIVATE KEY-----\n',
      run: 'deploy --token=[redacted] [redacted] now',
      password: '[redacted]',
      key: 'secret',
      value: { a: ['[redacted]'] },
      '[redacted]': 1,
      '[redacted] (6)': 2,
    },
  });
});

it('shows as text the numbers that a double would change', () => {
  const rounded = [
    '9007199254740993',
    '9007199254740993.0',
    '9007199254740993e0',
    '1e400',
    '1e-400',
  ];
  expect(mask(`[${rounded}]`)).toEqual({ value: rounded, exact: false });
  expect(mask('[12.50,0.30000000000000004,0,1e3]')).toEqual({
    value: [12.5, 0.1 + 0.2, 0, 1000],
    exact: true,
  });
});
