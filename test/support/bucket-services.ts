// Imitations of bucket services: each refuses what the real one is reported to refuse, and passes the rest to SeaweedFS.
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { request as send } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { serveOnLoopback } from './loopback.js';

const hasNewChecksum = ({ headers, method, body }) =>
  Object.keys(headers).some((name) => /^x-amz-(sdk-)?checksum-|^x-amz-trailer/.test(name)) ||
  (method === 'POST' && body.includes('<Checksum'));

/** Each gives a refusal's status, code and message, or nothing. */
export const BUCKET_SERVICES = {
  // As reported in the langfuse/langfuse and apache/opendal repositories.
  'Google Cloud Storage'(request, { keys }) {
    if (hasNewChecksum(request)) return [412, 'PreconditionFailed', 'An unknown checksum.'];
    if (request.method === 'DELETE' && !request.query.has('uploadId') && !keys.has(request.path))
      return [404, 'NoSuchKey', 'The specified key does not exist.'];
  },
  // developers.cloudflare.com/r2/api/s3/api and /r2/objects/multipart-objects
  'Cloudflare R2'(request, { parts }) {
    if (request.headers['x-amz-checksum-crc32'])
      return [501, 'NotImplemented', 'This checksum is not implemented.'];
    const isCompletion = request.method === 'POST' && request.query.has('uploadId');
    if (isCompletion && (new Set(parts.slice(0, -1)).size > 1 || parts.at(-1) > parts[0]))
      return [400, 'InvalidPart', 'All non-trailing parts must have the same length.'];
  },
  // As reported in the gaul/s3proxy repository.
  'S3Proxy before Azure'(request) {
    if (hasNewChecksum(request)) return [501, 'NotImplemented', 'An unknown checksum header.'];
    if (request.method === 'GET' && request.query.has('uploads'))
      return [501, 'NotImplemented', 'Uploads cannot be listed.'];
  },
  // As reported in the apache/opendal repository.
  'a bucket with Object Lock'(request) {
    const digest = hash('md5', request.body, 'base64');
    if (
      request.method === 'PUT' &&
      request.headers['content-md5'] !== digest &&
      !hasNewChecksum(request)
    )
      return [400, 'InvalidRequest', 'Content-MD5 or a checksum is required.'];
  },
};

export function imitate(service, seaweedOrigin) {
  const seen = { keys: new Set(), parts: [] };
  return serveOnLoopback(async (incoming, response) => {
    const { method, headers } = incoming;
    const url = new URL(incoming.url, seaweedOrigin);
    const { pathname: path, searchParams: query } = url;
    const body = await buffer(incoming);
    const refusal = BUCKET_SERVICES[service]({ method, headers, path, query, body }, seen);
    if (refusal) {
      const [status, code, message] = refusal;
      response.writeHead(status, { 'content-type': 'application/xml' });
      return response.end(`<Error><Code>${code}</Code><Message>${message}</Message></Error>`);
    }
    if (query.has('partNumber')) seen.parts[Number(query.get('partNumber')) - 1] = body.length;
    if (method === 'PUT') seen.keys.add(path);
    if (method === 'DELETE') seen.keys.delete(path);
    // The Host header goes on unchanged, so the signature still holds.
    const [answer] = await once(send(url, { method, headers }).end(body), 'response');
    answer.pipe(response.writeHead(answer.statusCode, answer.headers));
  });
}
