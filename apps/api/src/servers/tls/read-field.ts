import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { LIMITS } from '#libs/platform/config';
import { describeCertificate } from '#libs/upstreams/servers';
import { invalidRequest, type Problem } from '../../http/problem.js';
import { readPem, type PemBlock } from './pem.js';

export type Field = 'ca' | 'cert' | 'key';

export interface Contents {
  readonly certificates: readonly X509Certificate[];
  readonly key?: KeyObject;
}

/** No message may quote the field, which can hold a key wherever it was put. */
export const tlsFault = (field: Field, message: string): Problem =>
  invalidRequest([{ path: ['tls', field], message }]);

const CERTIFICATE = /^(TRUSTED |X509 )?CERTIFICATE$/;
const KEY_TYPES: Readonly<Record<string, 'pkcs8' | 'pkcs1' | 'sec1'>> = {
  'PRIVATE KEY': 'pkcs8',
  'RSA PRIVATE KEY': 'pkcs1',
  'EC PRIVATE KEY': 'sec1',
};
const MISTAKEN: readonly (readonly [RegExp, string])[] = [
  [/REQUEST$/, 'a certificate request, not the certificate that the CA made from it'],
  [/PUBLIC KEY$/, 'a public key, which is neither a certificate nor a private key'],
  [/^PKCS7$/, 'a PKCS #7 bundle; convert it with openssl pkcs7 -print_certs'],
  [/^OPENSSH/, 'a key for SSH, not for TLS'],
];

/** The certificates and the key in one of the fields of `tls`, whichever it is meant for. */
export function readField(field: Field, text: string): Contents {
  const blocks = readPem(text);
  if (blocks.some(({ isEncrypted }) => isEncrypted))
    throw tlsFault(
      field,
      'holds an encrypted key; remove its passphrase with openssl pkey, as Gatehouse encrypts it itself',
    );
  const ofCertificates = blocks.filter(({ label }) => CERTIFICATE.test(label));
  const [ofKey, another] = blocks.filter(({ label }) => label in KEY_TYPES);
  if (another) throw tlsFault(field, 'holds more than one private key');
  if (ofCertificates.length > LIMITS.certificatesPerField)
    throw tlsFault(field, `is past the limit of ${LIMITS.certificatesPerField} certificates`);
  if (!ofKey && ofCertificates.length === 0) throw tlsFault(field, whyEmpty(text, blocks));

  const parsed = <T>({ label, der }: PemBlock, parse: (bytes: Buffer) => T): T => {
    try {
      return parse(der ?? Buffer.alloc(0));
    } catch {
      throw tlsFault(field, `has a block ${label} that is damaged or cut off`);
    }
  };
  const all = ofCertificates.map((block) => parsed(block, readCertificate));
  const type = KEY_TYPES[ofKey?.label ?? ''];
  return {
    certificates: [...new Map(all.map((one) => [one.fingerprint256, one])).values()],
    key: ofKey && parsed(ofKey, (key) => createPrivateKey({ key, format: 'der', type })),
  };
}

/** OpenSSL reads a certificate's key and dates only when they are asked for. */
function readCertificate(der: Buffer): X509Certificate {
  const certificate = new X509Certificate(der);
  certificate.publicKey.export({ type: 'spki', format: 'der' });
  describeCertificate(certificate);
  return certificate;
}

function whyEmpty(text: string, blocks: readonly PemBlock[]): string {
  const mistaken = MISTAKEN.find(([pattern]) => blocks.some(({ label }) => pattern.test(label)));
  if (mistaken) return `holds ${mistaken[1]}`;
  if (blocks.length > 0) return 'holds neither a certificate nor a private key';
  return /[\0\uFFFD]/.test(text)
    ? 'is not PEM in UTF-8; convert DER with openssl x509 -inform der, and .p12 or .pfx with openssl pkcs12 -nodes'
    : 'is not PEM, whose text has a line that starts with -----BEGIN';
}
