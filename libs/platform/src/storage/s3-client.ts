import { hash } from 'node:crypto';
import { S3Client } from '@aws-sdk/client-s3';
import type { Bucket } from '#libs/platform/config';
import { nodeAgent } from '#libs/platform/egress';

/** The SDK retries an error of this name. */
class TimeoutError extends Error {
  override readonly name = 'TimeoutError';
}

export function within<T>(ms: number, work: Promise<T>): Promise<T> {
  let timer: NodeJS.Timeout;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new TimeoutError(`no answer within ${ms} ms`)), ms);
  });
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

/** The endpoint, region, credentials and number of attempts come from the SDK's own variables. */
export function s3Client({ pathStyle, proxies }: Bucket, timeoutMs: number): S3Client {
  // Its notice about future versions is not for operators, and would break the log's JSON lines.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  // As with Gatehouse's own variables. The SDK would take an empty one for a value.
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (!name.startsWith('AWS_')) continue;
    if (value.trim()) process.env[name] = value.trim();
    else delete process.env[name];
  }
  const client = new S3Client({
    forcePathStyle: pathStyle,
    // Google and other servers refuse the SDK's own checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: {
      connectionTimeout: Math.min(timeoutMs, 5000),
      requestTimeout: timeoutMs,
      throwOnRequestTimeout: true,
      // With the SDK's 50, slow downloads could leave no connection for checkpoints.
      httpAgent: nodeAgent({ protocol: 'http:' }, proxies, { maxSockets: Infinity }),
      httpsAgent: nodeAgent({ protocol: 'https:' }, proxies, { maxSockets: Infinity }),
    },
  });
  // The SDK's timeout ends with the headers, and a body can stall too.
  client.middlewareStack.add((next) => (request) => within(timeoutMs, next(request)), {
    step: 'deserialize',
    priority: 'high',
  });
  // In their place goes the one that all take. A bucket with Object Lock accepts no upload without one.
  client.middlewareStack.add(
    (next) => (args) => {
      const { input } = args;
      if (!('Body' in input && input.Body instanceof Uint8Array)) return next(args);
      return next({ ...args, input: { ...input, ContentMD5: hash('md5', input.Body, 'base64') } });
    },
    { step: 'initialize' },
  );
  return client;
}
