import { posix } from 'node:path';
import fc from 'fast-check';
import { fuzz } from '../../../../test/support/fuzz.js';
import { readPolicy, resolveAnnotations } from '../index.js';

const caller = { id: 'a', name: 'a', email: '', roles: [], claims: {} };
function allows(document, name, kind = 'resource') {
  const tool = { kind, server: 'docs', name, annotations: resolveAnnotations({}) };
  return readPolicy(JSON.stringify(document)).policy.permit({ caller, tool, now: new Date(0) })
    .allowed;
}

const narrow = {
  allow: [{ resources: ['docs/file:///my%20docs/*.md', 'docs/web://site/find?q=*'] }],
};
const allBut = {
  allow: [{ resources: ['*'] }],
  deny: [{ resources: ['docs/file:///srv/secret.txt'] }],
};

it.each(['file:///my%20docs/a.md', 'file:///my%20docs/b/c%23d.md', 'web://site/find?q=a'])(
  'allows %s',
  (uri) => expect(allows(narrow, uri)).toBe(true),
);

it.each([
  '../a.md',
  '%2e%2e/a.md',
  '%252e%252e%252fa.md',
  '..\\a.md',
  '．．/a.md',
  '.\t./a.md',
  'key#.md',
  'key?.md',
  'key%00.md',
  'a%2Fb/../../b.md',
])('does not let %j out of an allowed pattern', (rest) =>
  expect(allows(narrow, `file:///my%20docs/${rest}`)).toBe(false),
);

it.each([
  'file:///srv/./secret.txt',
  'FILE://localhost/srv//SECRET.txt',
  'file:/srv/%73ecret.txt?a',
  ' file:///srv/a/../secret.txt#b',
])('does not let %j round a denied one', (uri) => expect(allows(allBut, uri)).toBe(false));

it('judges a URI as the SDK servers parse it', () => {
  const document = {
    allow: [{ resources: ['*'] }],
    deny: [{ resources: ['docs/web://host/secret/*'] }],
  };
  const uris = ['web://host/../secret/a', 'web://me@host/secret/a', 'web://host/a..b'];
  expect(uris.map((uri) => allows(document, uri))).toEqual([false, false, true]);
});

it('shows a template if some of its URIs may be allowed', () => {
  expect(
    ['file:///{path}', 'file:///other/{path}'].map((template) =>
      allows(narrow, template, 'template'),
    ),
  ).toEqual([true, false]);
});

it('lets a deny that names nothing reach resources, unless it is about annotations', () => {
  const denying = (rule) => allows({ ...allBut, deny: [rule] }, 'a://b');
  expect([
    denying({}),
    denying({ annotations: { destructive: true } }),
    denying({ tools: ['*'] }),
  ]).toEqual([false, true, true]);
});

it('allows no URI that a server, by parsing and decoding it, takes to a file that is off limits', () => {
  const { policy } = readPolicy(
    JSON.stringify({
      allow: [{ resources: ['docs/file:///srv/*'] }],
      deny: [{ resources: ['docs/file:///srv/s'] }],
    }),
  );
  const unit = fc.constantFrom(...'//\\.s?#\t ．', '..', '%2e', '%2f', '%73', '%252e', '%3f');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 6 }), (rest) => {
      const name = `file:///srv/${rest}`;
      const tool = { kind: 'resource', server: 'docs', name, annotations: resolveAnnotations({}) };
      if (!policy.permit({ caller, tool, now: new Date(0) }).allowed) return;
      for (const path of [new URL(name).pathname, name.slice('file://'.length)]) {
        const opened = posix.normalize(decodeURIComponent(path));
        expect(opened).toMatch(/^\/srv(\/|$)/);
        expect(opened).not.toBe('/srv/s');
      }
    }),
    fuzz(300),
  );
});
