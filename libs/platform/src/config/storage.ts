import { fileURLToPath } from 'node:url';
import type { OutboundProxies } from './outbound-proxies.js';
import { StartupError } from './startup-error.js';
import type { Variables } from './variables.js';

export interface Bucket {
  readonly name: string;
  /** Empty, or ending in a slash. */
  readonly prefix: string;
  /** Servers other than Amazon's seldom have a host name for each bucket. */
  readonly pathStyle: boolean;
  readonly proxies?: OutboundProxies;
}

export interface StorageSettings {
  /** Unused where there is a bucket. */
  readonly storageDir: string;
  readonly bucket?: Bucket;
}

/** Google's bucket names may have underscores. */
const BUCKET_URL = /^s3:\/\/([a-z\d][a-z\d._-]{1,61}[a-z\d])((?:\/(?!\.\.?(?:\/|$))[\w.=-]+)*)\/?$/;

export function storageSettings(
  env: Variables,
  dataDir: string,
  proxies: OutboundProxies | undefined,
): StorageSettings {
  const url = env.GATEHOUSE_STORAGE_URL;
  if (!url?.startsWith('s3:')) return { storageDir: url ? folderAt(url) : dataDir };
  const [, name, folder] = BUCKET_URL.exec(url) ?? [];
  if (!name)
    throw new StartupError(
      'GATEHOUSE_STORAGE_URL must name only a bucket and a plain prefix, such as s3://evidence/gatehouse. The endpoint and credentials go in the AWS_ variables.',
    );
  const variable = env.AWS_ENDPOINT_URL_S3 ? 'AWS_ENDPOINT_URL_S3' : 'AWS_ENDPOINT_URL';
  const endpoint = env[variable];
  if (endpoint && !(/^https?:\/\//i.test(endpoint) && URL.canParse(endpoint)))
    throw new StartupError(`${variable} must be a URL that starts with https:// or http://.`);
  const pathStyle = Boolean(endpoint);
  return {
    storageDir: dataDir,
    bucket: { name, prefix: folder ? `${folder.slice(1)}/` : '', pathStyle, proxies },
  };
}

function folderAt(url: string): string {
  try {
    if (/^file:\/(?!\/)|^file:\/\/\//.test(url)) return fileURLToPath(url);
  } catch {
    // Its percent-encoding names no path, which earns the same advice.
  }
  throw new StartupError(
    'GATEHOUSE_STORAGE_URL must name an absolute path, such as file:///var/lib/gatehouse.',
  );
}
