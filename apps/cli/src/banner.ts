import { VERSION, type Settings } from '#libs/platform/config';
import { DEFAULT_API_URL } from './account/api-url.js';

export function banner({
  apiUrl,
  proxyUrl,
  databaseUrl,
  redisUrl,
  dataDir,
  storageDir,
  bucket,
  signup,
  masterKey,
}: Settings): string {
  const database = databaseUrl ? 'PostgreSQL' : `embedded, in ${dataDir}`;
  const keyNote = masterKey
    ? ''
    : `\n  Key       ${dataDir}/master.key (back it up: the data is useless without it)`;
  const token = signup === 'token' ? ', with GATEHOUSE_OPERATOR_TOKEN set' : '';
  const url = apiUrl === DEFAULT_API_URL ? '' : ` --url ${apiUrl}`;
  return `
Gatehouse ${VERSION} is ready.

  Console   ${apiUrl}/
  API       ${apiUrl} (reference at ${apiUrl}/docs)
  Proxy     ${proxyUrl}
  Database  ${database}
  Storage   ${bucket ? `s3://${bucket.name}/${bucket.prefix}` : storageDir}
  Jobs      ${redisUrl ? 'in Redis' : 'in the database'}${keyNote}

Next, open the console at ${apiUrl}/ to create a tenant. Or, in another terminal${token}:

  gatehouse tenants create acme --email you@example.com${url}

In a checkout, the command is bin/gatehouse.js; "npm link" puts it on your PATH.
`;
}
