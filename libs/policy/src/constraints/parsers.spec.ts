import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { commandSchema } from './command.js';
import { emailSchema } from './email.js';
import { compileGlob } from './glob.js';
import { splitStatements } from './sql-tokens.js';
import { urlSchema } from './url.js';

const madeOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), maxLength: 6 });
const holds = (...parts) => fc.assert(fc.property(...parts), fuzz(300));

it('accepts a URL only if both the standard and RFC 3986 find the allowed host in it', () => {
  const check = urlSchema.parse({ hosts: ['a.example'] });
  const noise = fc.oneof(fc.constant(''), madeOf(...'/\\?#@:.1 。', '%2f', 'b.example'));
  holds(noise, noise, (before, after) => {
    const url = `https://${before}a.example${after}`;
    if (check(url)) return;
    expect(new URL(url).hostname).toBe('a.example');
    expect(url).toMatch(/^https:\/\/a\.example(:\d*)?([/?#]|$)/);
  });
});

it('accepts addresses only if each @ leads to the allowed domain', () => {
  const check = emailSchema.parse({ domains: ['a.example'] });
  const noise = madeOf(...'x ,<>"@(＠', 'x@b.example', ',y@a.example');
  holds(noise, noise, (before, after) => {
    const text = `${before}x@a.example${after}`;
    return !!check(text) || !/@(?!a\.example([ ,>]|$))/.test(text.normalize('NFKC'));
  });
});

it('accepts a command only if, outside its quotes, each part begins with the allowed program', () => {
  const check = commandSchema.parse({ programs: ['ls'] });
  holds(madeOf(...' \n;|&\'"\\`$()<>#[]{}*', ' ls', ' rm', '$(rm)'), (rest) => {
    if (check(`ls ${rest}`)) return;
    const code = `ls ${rest}`.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/gs, (quoted) =>
      quoted[0] === '"' && /`|\$\(/.test(quoted.replace(/\\./gs, '_')) ? '`' : '_',
    );
    expect(code).not.toMatch(/[`<>'"]|\$\(/);
    for (const part of code.split(/[;|&\n]/)) expect(part).toMatch(/^ *(ls( |$)|$)/);
  });
});

it('splits SQL only where PostgreSQL, MySQL and SQLite all do', () => {
  const notCode = [
    /'[^']*'|"[^"]*"|(--[^\r\n]*|\/\*.*?\*\/)/gs,
    /'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|((?:--(?=\s|$)|#)[^\n]*|\/\*.*?\*\/)/gs,
    /'[^']*'|"[^"]*"|`[^`]*`|(--[^\n]*|\/\*.*?\*\/)/gs,
  ];
  const piece = madeOf(...'a;\'"`\\#\r\n -', '-- ', '/*', '*/', "';'", ';a');
  holds(piece, piece, (first, second) => {
    const sql = first + second;
    const statements = splitStatements(sql);
    if (typeof statements === 'string') return;
    for (const dialect of notCode) {
      const code = sql.replace(dialect, (_, comment) => (comment ? ' ' : 'x'));
      expect(code.split(';').filter((part) => part.trim())).toHaveLength(statements.length);
    }
  });
});

it('matches a glob as a regular expression does', () => {
  const name = (letters) =>
    fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength: 3 });
  const parts = fc.array(fc.oneof(fc.constant('**'), name('ab*')), { maxLength: 4 });
  holds(parts, fc.array(name('ab'), { maxLength: 4 }), (glob, segments) => {
    const source = glob.map((part) =>
      part === '**' ? '(/\\w+)*' : `/${part.replaceAll('*', '\\w*')}`,
    );
    const path = segments.map((segment) => `/${segment}`).join('');
    return compileGlob(glob)(segments) === new RegExp(`^${source.join('')}$`).test(path);
  });
});
