import { createHash } from 'node:crypto';

const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const DIGITS = '0123456789';
const BASE62 = LOWER + UPPER + DIGITS;
const ascii = (from) =>
  String.fromCharCode(...Array.from({ length: 127 - from }, (_, n) => from + n));

export const ALPHABETS = {
  'small letters': LOWER,
  capitals: UPPER,
  letters: LOWER + UPPER,
  'small letters and digits': LOWER + DIGITS,
  'letters and digits': BASE62,
  hex: `${DIGITS}abcdef`,
  base64: `${BASE62}+/`,
  base64url: `${BASE62}-_`,
  symbols: `${BASE62}!@#$%^&*`,
  'many symbols': `${BASE62}!@#$%^&*()-_=+[]{};:,.<>?`,
  'visible ASCII': ascii(33),
  'printable ASCII': ascii(32),
};

/** Made from a seed, so that the repository holds nothing shaped like a secret. */
export function random(seed, length, alphabet = BASE62) {
  const bytes = createHash('shake256', { outputLength: 2 * length })
    .update(String(seed))
    .digest();
  return Array.from(
    { length },
    (_, n) => alphabet[bytes.readUInt16LE(2 * n) % alphabet.length],
  ).join('');
}

const raw = (value) => value;
const escaped = (value) => JSON.stringify(value).slice(1, -1);
const backslashed = (value) => value.replace(/['\\]/g, '\\$&');
const doubled = (value) => value.replaceAll("'", "''");
const shell = (value) => value.replaceAll("'", "'\\''");
const xml = (value) =>
  value.replace(
    /[&<>"]/g,
    (char) => `&${{ '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot' }[char]};`,
  );

/** Files with `§` where a password goes, and how each spells one. */
export const FORMATS = {
  JSON: ['{"port":80,"password":"§","user":"app"}', escaped],
  'indented JSON': ['{\n  "host": "db",\n  "clientSecret": "§"\n}\n', escaped],
  'JSON with a token': ['{"user":"ada","token":"§"}', escaped],
  'bare YAML': ['db:\n  user: app\n  password: §\n  port: 5432\n', raw],
  'bare YAML with a token': ['github:\n  api_token: §\n', raw],
  'YAML in double quotes': ['db:\n  password: "§" # rotated yearly\n', escaped],
  'YAML in single quotes': ["db:\n  password: '§'\n", doubled],
  'YAML with a pair': ['env:\n  - name: DB_PASSWORD\n    value: "§"\n  - name: PORT\n', escaped],
  TOML: ['[database]\npassword = "§"\nport = 5432\n', escaped],
  '.env': ['PORT=80\nDB_PASSWORD=§\nDEBUG=1\n', raw],
  '.env with a key': ['API_KEY=§', raw],
  '.env in quotes': ['JWT_SECRET="§"\nPORT=80\n', escaped],
  shell: ["export PGPASSWORD='§'\npsql\n", shell],
  INI: ['[client]\nuser = app\npassword = §\n', raw],
  properties: ['spring.datasource.password=§\nserver.port=80\n', raw],
  'XML element': ['<server>\n  <password>§</password>\n</server>\n', xml],
  'XML attribute': ['<connection user="app" password="§"/>\n', xml],
  JavaScript: ["const db = connect({ user: 'app', password: '§' });\n", backslashed],
  TypeScript: ['export const apiKey: string = "§";\n', escaped],
  Python: ['db = connect(user="app", password="§", port=5432)\n', escaped],
  Go: ['func main() {\n\tdbPassword := "§"\n}\n', escaped],
  Java: ['  public static final String PASSWORD = "§";\n', escaped],
  Rust: ['const SECRET_KEY: &str = "§";\n', escaped],
  Ruby: ["Client.new(:password => '§')\n", backslashed],
  PHP: ["<?php\ndefine('DB_PASSWORD', '§');\n", backslashed],
  C: ['#define WIFI_PASSWORD "§"\n', escaped],
  SQL: ["CREATE ROLE app WITH PASSWORD '§';\n", doubled],
};

const numbered = (file, label) =>
  file
    .split('\n')
    .map((line, nth) => label(nth + 8) + line)
    .join('\n');

/** The ways in which a file arrives in a result, and how often its text is escaped on the way. */
export const ARRIVALS = {
  'a text part': [(text) => ({ content: [{ type: 'text', text }] }), 0],
  'structured content': [(content) => ({ structuredContent: { content } }), 0],
  'JSON in a string': [(content) => ({ text: JSON.stringify({ path: 'a', content }, null, 2) }), 1],
  'JSON in JSON': [(body) => ({ text: `Got ${JSON.stringify([JSON.stringify({ body })])}` }), 2],
  'CRLF and a BOM': [(text) => ({ text: `\ufeff${text.replaceAll('\n', '\r\n')}` }), 0],
  'cat -n': [(text) => ({ text: numbered(text, (line) => `${String(line).padStart(6)}\t`) }), 0],
  'numbers and arrows': [(text) => ({ text: numbered(text, (line) => `  ${line}→`) }), 0],
  'grep -n': [(text) => ({ text: numbered(text, (line) => `config/app.txt:${line}:`) }), 0],
};

/** A value as the result's string spells it, after that many rounds of escaping. */
export const spelt = (value, rounds) => (rounds === 0 ? value : spelt(escaped(value), rounds - 1));
