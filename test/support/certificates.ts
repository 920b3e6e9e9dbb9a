// Private CAs and their certificates, made by openssl. Tests that use them stay outside `npm test`, which needs only Node.
//
//   const ca = makeCa();
//   https.createServer({ ...ca.server(), ca: ca.cert, requestCert: true });
//   ca.server({ names: ['other.example'] }); ca.client({ name: 'gatehouse', ...EXPIRED }); ca.intermediate().client();
import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';

export const inDays = (days) => new Date(Date.now() + days * 86_400_000);
export const EXPIRED = { from: inDays(-30), until: inDays(-1) };
export const NOT_YET_VALID = { from: inDays(1), until: inDays(30) };

const CA = ['basicConstraints = critical, CA:TRUE', 'keyUsage = critical, keyCertSign, cRLSign'];
const LEAF = ['basicConstraints = CA:FALSE', 'keyUsage = critical, digitalSignature'];

// `openssl ca` is the one command that takes both dates in every version.
const configuration = (extensions) => `
[ca]
default_ca = test
[test]
database = index.txt
serial = serial
new_certs_dir = .
default_md = sha256
policy = names
x509_extensions = extensions
[names]
commonName = supplied
[req]
distinguished_name = names
[extensions]
subjectKeyIdentifier = hash
authorityKeyIdentifier = keyid
${extensions.join('\n')}
`;

const timestamp = (date) => date.toISOString().replace(/[-:T]|\.\d+/g, '');

/** Without an issuer, the certificate signs itself. */
function sign(issuer, extensions, { name, from = inDays(-1), until = inDays(365), rsa = false }) {
  const { privateKey } = rsa
    ? generateKeyPairSync('rsa', { modulusLength: 2048 })
    : generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const cwd = mkdtempSync(path.join(tmpdir(), 'gatehouse-ca-'));
  const openssl = (line, ...rest) =>
    execFileSync('openssl', [...line.split(' '), '-config', 'config', ...rest], {
      cwd,
      stdio: 'pipe',
    });
  try {
    const files = {
      config: configuration(extensions),
      'index.txt': '',
      serial: `10${randomBytes(8).toString('hex')}\n`,
      key,
      'issuer.key': issuer?.key ?? key,
      'issuer.pem': issuer?.cert ?? '',
    };
    for (const [file, text] of Object.entries(files)) writeFileSync(path.join(cwd, file), text);
    openssl('req -new -utf8 -key key -out request', '-subj', `/CN=${name}`);
    openssl(
      `ca -batch -notext -in request -out cert -keyfile issuer.key ${issuer ? '-cert issuer.pem' : '-selfsign'}`,
      ...['-startdate', timestamp(from), '-enddate', timestamp(until)],
    );
    return { cert: readFileSync(path.join(cwd, 'cert'), 'utf8'), key };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

function serverCertificate(issuer, { names = ['localhost', '127.0.0.1', '::1'], ...options } = {}) {
  const alternatives = names.map((name) => `${isIP(name) ? 'IP' : 'DNS'}:${name}`);
  const extensions = ['extendedKeyUsage = serverAuth', `subjectAltName = ${alternatives.join()}`];
  return sign(issuer, [...LEAF, ...extensions], { name: names[0], ...options });
}

function authority(own, intermediates) {
  const withChain = ({ cert, key }) => ({ cert: cert + intermediates, key });
  return {
    ...own,
    server: (options = {}) => withChain(serverCertificate(own, options)),
    client: (options = {}) =>
      withChain(
        sign(own, [...LEAF, 'extendedKeyUsage = clientAuth'], { name: 'gatehouse', ...options }),
      ),
    intermediate(options = {}) {
      const made = sign(own, CA, { name: 'Test Issuing CA', ...options });
      return authority(made, made.cert + intermediates);
    },
  };
}

/**
 * A root CA: `{cert, key, server(), client(), intermediate()}`. Each takes `{name, from, until, rsa}`, and `server`
 * takes `names` too, which are loopback's by default. A leaf is `{cert, key}` in PEM, its intermediates after it.
 */
export const makeCa = (options = {}) =>
  authority(sign(undefined, CA, { name: 'Test Root CA', ...options }), '');

export const selfSignedServer = (options = {}) => serverCertificate(undefined, options);

/** Writes a PEM text to a new file, for a program or a variable that takes a path. */
export function pemFile(text, name = 'certificate.pem') {
  const file = path.join(mkdtempSync(path.join(tmpdir(), 'gatehouse-pem-')), name);
  writeFileSync(file, text, { mode: 0o600 });
  return file;
}
