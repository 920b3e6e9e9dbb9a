// What the API makes of `tls`, before it contacts any server.
import { execFileSync } from 'node:child_process';
import { createPrivateKey, createPublicKey, X509Certificate } from 'node:crypto';
import fc from 'fast-check';
import { expiringIn } from '#libs/upstreams/servers';
import { Problem } from '../../apps/api/src/http/problem.js';
import { retarget } from '../../apps/api/src/servers/retarget.js';
import { isOverdue } from '../../libs/upstreams/src/servers/certificates.js';
import { EXPIRED, inDays, makeCa, NOT_YET_VALID, pemFile } from '../support/certificates.js';
import { fuzz } from '../support/fuzz.js';

const url = 'https://erp.example/mcp';
const ca = makeCa();
const other = makeCa({ name: 'Other CA' });
const issuing = ca.intermediate();
const client = issuing.client();
const rsa = ca.client({ rsa: true });
const leaf = new X509Certificate(client.cert).toString();

const openssl = (line, input) => execFileSync('openssl', line.split(' '), { input, stdio: 'pipe' });
const keyAs = (key, options) => createPrivateKey(key).export({ format: 'pem', ...options });
const stored = (tls, more = {}) => retarget(undefined, { url, tls, ...more }).target;
const clean = { ca: ca.cert, ...client };

function faultOf(current, body) {
  try {
    retarget(current, body);
  } catch ({ message }) {
    return message;
  }
}

describe('PEM as people save it', () => {
  const each = (change) =>
    Object.fromEntries(Object.entries(clean).map(([field, text]) => [field, change(text)]));
  const both = pemFile(client.key + client.cert);
  const pkcs12 = openssl(`pkcs12 -export -in ${both} -name client -passout pass:`);
  const bags = String(openssl('pkcs12 -nodes -passin pass:', pkcs12));
  const parameters = String(openssl('ecparam -name prime256v1'));

  it.each([
    ['with a BOM and CRLF', each((text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`)],
    ['on one line', each((text) => text.replaceAll('\n', ' '))],
    ['with a CA commented out', { ca: other.cert.replace(/^/gm, '# ') + '\n' + ca.cert }],
    ["with openssl's text", { ca: String(openssl('x509 -text', ca.cert)) }],
    ['as a trusted certificate', { ca: String(openssl('x509 -addtrust serverAuth', ca.cert)) }],
    ['with a CA twice', { ca: ca.cert + ca.cert }],
    ['with bag attributes, as cert', { cert: bags, key: undefined }],
    ['with bag attributes, as key', { cert: undefined, key: bags }],
    ['with bag attributes, as both', { cert: bags, key: bags }],
    ['with its chain upside down', { cert: issuing.cert + leaf }],
    ['with a stray certificate', { cert: other.cert + client.cert }],
    ['with an EC key', { key: parameters + keyAs(client.key, { type: 'sec1' }) }],
  ])('%s', (_name, given) => {
    expect(stored({ ...clean, ...given }).tls).toMatchObject(clean);
  });

  it('with an RSA key', () => {
    expect(stored({ ...rsa, key: keyAs(rsa.key, { type: 'pkcs1' }) }).tls).toMatchObject(rsa);
  });

  it('for any use', () => {
    const anyUse = pemFile('extendedKeyUsage = anyExtendedKeyUsage');
    const line = `x509 -clrext -extfile ${anyUse} -signkey ${pemFile(client.key)}`;
    const cert = String(openssl(line, leaf));
    expect(stored({ cert, key: client.key }).tls.cert).toBe(cert);
  });

  it('with the former and the next CA beside the present one', () => {
    const next = makeCa(NOT_YET_VALID).cert;
    const bundle = makeCa({ name: 'Old', ...EXPIRED }).cert + ca.cert + next;
    expect(retarget(undefined, { url, tls: { ca: bundle } })).toMatchObject({
      target: { tls: { ca: ca.cert + next } },
      warnings: ['the CA certificate CN=Old was left out, as it has expired'],
    });
  });
});

describe('bad input', () => {
  const locked = { cipher: 'aes-128-cbc', passphrase: 'word' };
  const request = String(openssl(`req -new -subj /CN=a -key ${pemFile(client.key)}`));
  it.each([
    ['tls.ca: is not PEM,', { ca: '/etc/ca.pem' }],
    ['tls.ca: is not PEM in UTF-8', { ca: new X509Certificate(ca.cert).raw.toString() }],
    ['tls.ca: is not PEM in UTF-8', { ca: Buffer.from(ca.cert, 'utf16le').toString() }],
    ['tls.ca: has a block CERTIFICATE that is damaged', { ca: ca.cert + other.cert.slice(0, 200) }],
    ['tls.ca: holds a private key', { ca: ca.cert + ca.key }],
    ['tls.ca: is past the limit of 20', { ca: ca.cert.repeat(21) }],
    ['tls.ca: the certificate CN=Test Root CA expired on', { ca: makeCa(EXPIRED).cert }],
    ['CN=Test Root CA is not yet valid', { ca: makeCa(NOT_YET_VALID).cert }],
    ['are the CA and client certificates swapped?', { ca: leaf, cert: ca.cert, key: client.key }],
    [
      'are the CA and client certificates swapped?',
      { ca: client.cert, cert: ca.cert, key: client.key },
    ],
    ['are the certificate and the key swapped?', { cert: client.key, key: client.cert }],
    ['tls.key: does not belong', { cert: client.cert, key: ca.client().key }],
    ['tls.key: does not belong', { cert: client.cert, key: rsa.key }],
    ['tls.key: is needed', { cert: client.cert }],
    ['tls.cert: is needed', { key: client.key }],
    ['tls.key: holds more than one', { ...client, key: client.key + rsa.key }],
    ['tls.key: has a block PRIVATE KEY', { ...client, key: client.key.replace(/\n.*/, '') }],
    ['an encrypted key', { ...client, key: keyAs(client.key, { type: 'pkcs8', ...locked }) }],
    ['an encrypted key', { ...rsa, key: keyAs(rsa.key, { type: 'pkcs1', ...locked }) }],
    [
      'tls.key: holds a public key',
      { ...rsa, key: createPublicKey(rsa.key).export({ type: 'spki', format: 'pem' }) },
    ],
    ['tls.cert: holds a certificate request', { ...client, cert: request }],
    ['tls.cert: the certificate CN=gatehouse expired on', ca.client(EXPIRED)],
    ['tls.cert: the certificate CN=gatehouse is not yet valid', ca.client(NOT_YET_VALID)],
    ['CN=Test Issuing CA expired on', ca.intermediate(EXPIRED).client()],
    ['CN=localhost is not for clients', ca.server()],
  ])('%s', (message, tls) => {
    const fault = faultOf(undefined, { url, tls });
    expect(fault).toContain(message);
    expect(fault).not.toMatch(/[\w+/]{40}/);
  });

  it('one mistyped character is taken or named, and never an internal error', () => {
    const current = stored(clean);
    const field = fc.constantFrom('ca', 'cert', 'key');
    fc.assert(
      fc.property(field, fc.nat(640), fc.constantFrom(...'Aq9/'), (name, at, character) => {
        const typed = [...clean[name]].with(at % clean[name].length, character).join('');
        try {
          retarget(current, { tls: { ...clean, [name]: typed } });
        } catch (error) {
          expect(error).toBeInstanceOf(Problem);
        }
      }),
      fuzz(150),
    );
  });

  it('tls without https', () => {
    expect(faultOf(undefined, { url: 'http://erp.example', tls: clean })).toMatch(/https:/);
    expect(faultOf(undefined, { command: 'node', tls: clean })).toMatch(/give either url/);
  });
});

describe('an edit', () => {
  const headers = { 'x-key': 'hunter2' };
  const current = stored(clean, { headers });

  it('keeps what it leaves out, and its connections only with the same certificates', () => {
    expect(retarget(current, { url: `${url}/v2` }).target.tls).toBe(current.tls);
    const { target, warnings } = retarget(current, { tls: rsa });
    expect([target, warnings]).toMatchObject([{ headers, tls: { ca: ca.cert, ...rsa } }, []]);
    expect(target.tls.id).not.toBe(current.tls.id);
    expect(stored(clean).tls.id).not.toBe(current.tls.id);
    expect(retarget(current, { tls: { cert: null } }).target.tls).toMatchObject({ key: undefined });
  });

  it('uses the stored key for its own certificate only', () => {
    expect(retarget(current, { tls: { cert: leaf } }).target.tls.key).toBe(client.key);
    expect(faultOf(current, { tls: { cert: rsa.cert } })).toMatch(/the stored one does not belong/);
    const moved = { url: 'https://other.example', tls: { cert: leaf } };
    expect(faultOf(current, moved)).toMatch(/tls.key: is needed beside/);
  });

  it('takes nothing to another origin, and no credential to another connector', () => {
    const { target, warnings } = retarget(current, { url: 'https://erp.example:444/mcp' });
    expect(target).toEqual({ url: 'https://erp.example:444/mcp', headers: {} });
    expect(warnings.join()).toMatch(/CA was dropped.*x-key was dropped.*certificate was dropped/);
    expect(retarget(current, { connector: 'office' }).target.tls).toMatchObject({
      ca: ca.cert,
      key: undefined,
    });
  });

  it.each([
    ['replaced', current, other.cert],
    ['joined by another', current, ca.cert + other.cert],
    ['removed', current, null],
    ['an issuing one of a namesake', current, makeCa().intermediate().cert],
    ['the root of the issuing one', stored({ ...client, ca: issuing.cert }, { headers }), ca.cert],
    ['the first', stored(client, { headers }), ca.cert],
  ])('wants every credential again when the CA is %s', (_name, before, next) => {
    const withAuth = { ...before, auth: {} };
    expect(faultOf(withAuth, { tls: { ca: next } })).toMatch(
      /: headers, auth, the client certificate with its private key$/,
    );
    const inUrl = { ...before, url: `${url}?key=hunter2` };
    const again = { headers: {}, tls: { ca: next, ...rsa } };
    expect(faultOf(inUrl, again)).toMatch(/^url: must be given again/);
    expect(retarget(before, again).target).toMatchObject({ headers: {}, tls: rsa });
  });

  it.each(['issuer', 'tokenEndpoint', 'revocationEndpoint'])(
    'uses the stored key at no new %s',
    (field) => {
      const at = (place) => ({ type: 'personal', [field]: place });
      const auth = at('https://login.example/a');
      expect(faultOf(current, { auth })).toMatch(/presented to https:\/\/login.example, so give/);
      expect(faultOf(current, { auth, tls: { cert: leaf } })).toMatch(/tls.key: is needed/);
      expect(retarget(current, { auth, tls: client }).target).toMatchObject({
        headers,
        tls: clean,
      });

      const named = { ...current, auth: { settings: auth } };
      for (const place of ['https://login.example/b', `${url}/token`])
        expect(retarget(named, { auth: at(place) }).target.tls).toBe(current.tls);
      expect(faultOf(stored({ ca: ca.cert }), { auth })).toBeUndefined();
    },
  );

  it('keeps them when it trusts fewer CAs, one renewed with its key, or one that a stored CA signed', () => {
    const wide = stored({ ...client, ca: ca.cert + other.cert }, { headers });
    const renewed = String(openssl(`x509 -days 900 -signkey ${pemFile(ca.key)}`, ca.cert));
    for (const next of [ca.cert, renewed, ca.cert + issuing.cert])
      expect(retarget(wide, { tls: { ca: next } }).target).toMatchObject({
        headers,
        tls: { ...client, ca: next },
      });
  });
});

it('warns for 30 days, but not of a CA with a successor, and calls a short life overdue late', () => {
  const subjects = (tls) => expiringIn(stored(tls).tls.facts).map(({ subject }) => subject);
  expect(subjects(ca.client({ until: inDays(31) }))).toEqual([]);
  expect(subjects(ca.intermediate({ until: inDays(29) }).client())).toEqual(['CN=Test Issuing CA']);
  const ending = makeCa({ until: inDays(5) }).cert;
  expect(subjects({ ca: ending + other.cert })).toEqual(['CN=Test Root CA']);
  expect(subjects({ ca: ending + ca.cert })).toEqual([]);

  const [short] = expiringIn(stored(ca.client({ until: inDays(8) })).tls.facts);
  expect([4.9, 5.1].map((days) => isOverdue(short, inDays(days).getTime()))).toEqual([false, true]);
});
