import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { SiemOauth } from '../endpoint.js';
import { PUSH_LIMITS } from '../limits.js';
import {
  answerOf,
  codeIn,
  failed,
  isoTime,
  objectIn,
  verdictOf,
  withCause,
  type Fault,
  type Protocol,
  type Receiver,
  type Verdict,
} from './protocol.js';

const tokens = new LRUCache<string, string>({ max: 1000 });

/** Azure's clouds for China and the US government have audiences of their own. */
function scopeFor({ hostname }: URL): string {
  const [, cloud = 'com'] = /\.azure\.(cn|us)$/.exec(hostname) ?? [];
  return `https://monitor.azure.${cloud}/.default`;
}

async function newToken(
  receiver: Receiver,
  { tokenUrl, clientId, clientSecret }: SiemOauth,
): Promise<{ token: string; ttl: number } | Fault> {
  const form = new URLSearchParams({
    grant_type: 'client_credentials',
    client_id: clientId,
    client_secret: clientSecret,
    scope: scopeFor(new URL(receiver.url)),
  });
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const sent = await receiver.post({ url: tokenUrl, headers, body: String(form) });
  const { access_token: token, expires_in: seconds, ...problem } = answerOf(sent);
  if (sent.attempt.error === null && typeof token === 'string' && /^[!-~]+$/.test(token))
    return { token, ttl: Math.max(1, Math.floor((Number(seconds) || 0) * 900)) };
  const causes = [
    sent.attempt.error ?? 'the answer has none',
    codeIn(problem.error),
    /AADSTS\d{1,10}/.exec(String(problem.error_description))?.[0],
  ];
  const message = `no access token: ${causes.filter(Boolean).join(', ')}`;
  return { ...failed(sent.attempt.httpStatus, message), restMs: sent.restMs };
}

async function upload(receiver: Receiver, token: string, body: string): Promise<Verdict> {
  const url = new URL(receiver.url);
  if (!url.searchParams.has('api-version')) url.searchParams.set('api-version', '2023-01-01');
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${token}` };
  const sent = await receiver.post({ url: url.href, credentials: receiver.headers, headers, body });
  const verdict = verdictOf(sent);
  const code = codeIn(objectIn(answerOf(sent).error).code);
  if (verdict.result === 'taken')
    return sent.attempt.httpStatus === 204
      ? verdict
      : failed(sent.attempt.httpStatus, 'the answer is not that of the Logs Ingestion API');
  if (verdict.httpStatus === 403)
    return withCause(verdict, 'the app needs the role Monitoring Metrics Publisher on the rule');
  const isOfRule = code === 'InvalidStream' || code === 'InvalidDcrImmutableId';
  return withCause(isOfRule ? { ...verdict, result: 'failed' } : verdict, code);
}

/** Azure Monitor's Logs Ingestion API, which feeds Microsoft Sentinel. */
export const SENTINEL: Protocol = {
  eventBytes: PUSH_LIMITS.sentinelEventBytes,

  // `time` and `count` are keywords of the query language, and Azure may replace an old `TimeGenerated`.
  item: ({ time, count, ...columns }) =>
    JSON.stringify({
      TimeGenerated: isoTime(time),
      event_time: isoTime(time),
      event_count: count,
      ...columns,
    }),

  urlProblem: ({ pathname }) =>
    /\/dataCollectionRules\/[^/]+\/streams\/[^/]+$/i.test(pathname)
      ? undefined
      : 'must end in /dataCollectionRules/IMMUTABLE_ID/streams/STREAM',

  async send(receiver, items) {
    const { oauth, url } = receiver;
    if (!oauth) return failed(null, 'the destination has no OAuth client');
    const body = `[${items.join()}]`;
    // With the secret in the key, nobody gets a token that they could not have asked for.
    const key = createHash('sha256')
      .update(JSON.stringify([url, oauth]))
      .digest('hex');
    const cached = tokens.get(key);
    if (cached) {
      const verdict = await upload(receiver, cached, body);
      if (verdict.result === 'taken' || ![401, 403].includes(verdict.httpStatus ?? 0))
        return verdict;
      tokens.delete(key);
    }
    const issued = await newToken(receiver, oauth);
    if ('result' in issued) return issued;
    tokens.set(key, issued.token, { ttl: issued.ttl });
    return upload(receiver, issued.token, body);
  },
};
