import { posix, win32 } from 'node:path';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { pathSchema } from './path.js';

const except = ['**/.env', '*.pem', 'private/**', '**/.git'];
const absolute = pathSchema.parse({ within: ['/srv/w/'], except });
const based = pathSchema.parse({ within: ['/srv/w'], base: '/srv/w/app' });

it.each([
  '/srv/w',
  '/srv/w/',
  '/srv/w/a/../b',
  '/srv/w/100%.txt',
  '/srv/w/a%20b',
  '/srv/w/..a',
  '/srv/w/报告（一）.md',
  '/srv/w/.env.example',
  '/srv/w/a/private',
])('accepts %j', (path) => {
  expect(absolute(path)).toBeUndefined();
});

it.each([
  '',
  'a',
  5,
  '/srv/w2',
  '/srv/w/..',
  '/SRV/w',
  '//srv/w',
  '/srv/w/..\\x',
  '/srv/w/%2e%2e/x',
  '/srv/w/%zz/%252e%252e/%2e%2e',
  '/srv/w/．．／x',
  '/srv/w/%c0%ae%c0%ae/x',
  '/srv/w/%u002e%u002e/x',
  '/srv/w/.. /x',
  '/srv/w/a%2fb%2fc/../%2e%2e/x',
  '/srv/w/a\0',
  '/srv/w/a%00',
  '/srv/w/.ENV',
  '/srv/w/.env.',
  '/srv/w/.env::$DATA',
  '/srv/w/%2eenv',
  '/srv/w/.a/.b.pem',
  '/srv/w/private',
  '/srv/w/a/.git/config',
])('refuses %j', (path) => {
  expect(absolute(path)).toBeDefined();
});

it.each(['.', 'a/b', '../a', '/srv/w/a'])('with a base, accepts %j', (path) => {
  expect(based(path)).toBeUndefined();
});

it.each([
  '../..',
  '~/a',
  './~/a',
  'C:\\a',
  'c:a',
  'file:///a',
  '\\a',
  '$HOME/a',
  ' /a',
  'a'.repeat(4097),
])('with a base, refuses case %#', (path) => {
  expect(based(path)).toBeDefined();
});

it('accepts no path that leaves the root, however a server prepares it', () => {
  const piece = fc.constantFrom(
    '/',
    '/',
    '\\',
    '..',
    '.',
    'a',
    'w',
    '%2e',
    '%2f',
    '%5c',
    '%252e',
    '．',
    '／',
  );
  const step = fc.constantFrom<(text: string) => string>(
    decodeURIComponent,
    (text) => text.normalize('NFKC'),
    (text) => posix.normalize(text),
    (text) => win32.normalize(text).replaceAll('\\', '/'),
  );
  fc.assert(
    fc.property(fc.array(piece), fc.array(step, { maxLength: 5 }), (pieces, steps) => {
      const path = `/srv/w/${pieces.join('')}`;
      fc.pre(absolute(path) === undefined);
      const opened = posix.resolve(steps.reduce((text, prepare) => prepare(text), path));
      expect(`${opened}/`).toMatch(/^\/srv\/w\//);
    }),
    fuzz(2000),
  );
});
