import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { NOT_TLS, remedyFor, type Remedies, type StorageSettings } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';
import { openStorage } from '#libs/platform/storage';
import { failed, ok, type Finding } from './finding.js';
import { isThere } from './folder.js';

/** Just over one part, since a bucket may take small files and refuse an upload in parts. */
const MULTIPART_BYTES = 5 * 2 ** 20 + 1;

const BUCKET_REMEDIES: Remedies = [
  [
    /Region (is missing|not accepted)|^(PermanentRedirect|AuthorizationHeaderMalformed|InvalidRegion)/,
    "Set AWS_REGION to the bucket's region. Google and Cloudflare take auto, and most others us-east-1.",
  ],
  [
    /^(SignatureDoesNotMatch|InvalidAccessKeyId|CredentialsProviderError)/,
    'Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Google Cloud Storage needs an HMAC key.',
  ],
  [/^NoSuchBucket/, 'Create the bucket, or correct GATEHOUSE_STORAGE_URL or AWS_ENDPOINT_URL_S3.'],
  [NOT_TLS, 'Correct the scheme or the port in AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL.'],
  [/^RequestTimeTooSkewed/, "Correct this machine's clock."],
  [
    /SELF_SIGNED_|^UNABLE_TO_(GET_ISSUER|VERIFY)/,
    "Name the server's CA certificate in NODE_EXTRA_CA_CERTS.",
  ],
];

export const placeOf = ({ bucket, storageDir }: StorageSettings): string =>
  bucket ? `s3://${bucket.name}/${bucket.prefix}` : storageDir;

export async function checkStorage(settings: StorageSettings): Promise<Finding[]> {
  const { bucket, storageDir } = settings;
  const place = placeOf(settings);
  // A bucket may allow deletion among the reports alone. In a folder, no subfolder is left behind.
  const key = `${bucket ? 'reports/' : ''}doctor-${randomUUID()}`;
  const storage = openStorage(settings);
  let step = 'write to';
  try {
    if (!bucket && !(await isThere(storageDir)))
      return [ok('storage', `${place} will be made when it is first needed.`)];
    // Before any write, since some servers create a bucket that is written to.
    step = 'list';
    await storage.list('checkpoints').next();
    step = 'write to';
    const content = bucket ? key.padEnd(MULTIPART_BYTES) : key;
    await storage.write(key, [content]);
    try {
      step = 'read from';
      const stream = await storage.read(key);
      if (!stream || (await text(stream)) !== content)
        throw new Error('the probe did not come back');
    } finally {
      await storage.remove(key).catch((error: unknown) => {
        step = `remove ${key} from`;
        throw error;
      });
    }
    return [ok('storage', `Wrote, read and removed a probe in ${place}.`)];
  } catch (error) {
    const fix = bucket
      ? (remedyFor((error as Error).cause, BUCKET_REMEDIES) ??
        'Check that the bucket exists, the AWS_ variables, and the permissions in docs/reference/deployment.md.')
      : 'Set GATEHOUSE_STORAGE_URL to a folder that this user may write in, on a disk with room.';
    return [failed('storage', `Cannot ${step} ${place}: ${describeError(error)}.`, fix)];
  }
}
