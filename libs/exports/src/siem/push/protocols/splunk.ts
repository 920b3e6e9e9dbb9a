import { CookieJar } from '#libs/platform/egress';
import type { Sent } from '#libs/exports/webhooks';
import { PUSH_LIMITS } from '../limits.js';
import {
  answerOf,
  failed,
  isWebPage,
  lines,
  objectIn,
  TAKEN,
  verdictOf,
  withCause,
  type Protocol,
  type Receiver,
  type Verdict,
} from './protocol.js';

const CAUSES = new Map<unknown, string>([
  [1, 'the token is disabled'],
  [2, 'the header "Authorization: Splunk TOKEN" is missing'],
  [3, 'the Authorization header must be "Splunk TOKEN"'],
  [4, 'the token is not valid'],
  [6, 'the data format is not valid'],
  [7, 'the token may not write to the index'],
  [9, 'Splunk is busy'],
  [11, 'the channel is not valid'],
  [14, 'indexer acknowledgment is off'],
  [16, 'a token in the URL is not allowed'],
]);

/** The other codes with a 400 are about the token, the index or the channel. */
const OF_AN_EVENT: readonly unknown[] = [6, 12, 13, 15];

/** 24 and 25 only warn of a queue that fills. Other collectors that imitate Splunk give no code. */
const OF_SUCCESS: readonly unknown[] = [0, 24, 25, undefined];

function verdictOnRequest(sent: Sent): Verdict {
  const verdict = verdictOf(sent);
  const { code, 'invalid-event-number': blamed } = answerOf(sent);
  if (verdict.result === 'taken' || typeof code !== 'number') return verdict;
  const isRefusal = verdict.httpStatus === 413 || OF_AN_EVENT.includes(code);
  return withCause(
    {
      ...verdict,
      result: isRefusal ? 'refused' : 'failed',
      blamed: typeof blamed === 'number' ? blamed : undefined,
    },
    CAUSES.get(code) ?? `code ${code}`,
  );
}

type Ask = (url: string, body: string) => Promise<Sent>;

/** Splunk never says that a batch was lost, so only time tells. A slow one gets longer next time. */
async function acknowledged(receiver: Receiver, ask: Ask, ackId: number): Promise<Verdict> {
  const url = new URL(receiver.url);
  url.pathname = `${url.pathname.split('/services/collector')[0]}/services/collector/ack`;
  const { acknowledgmentMs, longestAcknowledgmentMs } = PUSH_LIMITS;
  const patience = Math.min(acknowledgmentMs * 2 ** receiver.failures, longestAcknowledgmentMs);
  for (let waited = 0, pause = 100; waited < patience; pause = Math.min(2 * pause, 2000)) {
    await receiver.sleep(pause);
    const sent = await ask(url.href, JSON.stringify({ acks: [ackId] }));
    const verdict = verdictOnRequest(sent);
    if (verdict.result !== 'taken')
      return { ...verdict, result: 'failed', message: `asked to acknowledge, ${verdict.message}` };
    if (objectIn(answerOf(sent).acks)[ackId] === true) return TAKEN;
    waited += pause + Math.max(0, sent.attempt.durationMs);
  }
  return failed(
    null,
    `Splunk did not acknowledge a batch within ${patience / 1000} s. A load balancer before it needs sticky sessions.`,
  );
}

/** Splunk's HTTP Event Collector. It gives an `ackId` if the token has indexer acknowledgment. */
export const SPLUNK: Protocol = {
  eventBytes: PUSH_LIMITS.eventBytes,

  item: (event) =>
    JSON.stringify({
      time: Number(event.time) / 1000,
      source: 'gatehouse',
      sourcetype: 'ocsf:api_activity',
      event,
    }),

  async send(receiver, items) {
    const headers = {
      'content-type': 'application/json',
      // A new channel after a failure, so that an old batch's acknowledgment cannot pass for this one's.
      'x-splunk-request-channel':
        new URL(receiver.url).searchParams.get('channel') ?? receiver.attemptId,
    };
    // Only the indexer that took the batch knows of it, and a load balancer finds it by a cookie.
    const cookies = new CookieJar();
    const ask: Ask = (url, body) =>
      receiver.post({ url, credentials: receiver.headers, headers, cookies, body });

    const sent = await ask(receiver.url, lines(items));
    const verdict = verdictOnRequest(sent);
    if (verdict.result !== 'taken') return verdict;
    if (sent.answer === undefined)
      return failed(sent.attempt.httpStatus, 'the answer could not be read');
    // A sign-in page and Splunk's own health check answer 200 too.
    if (isWebPage(sent) || !OF_SUCCESS.includes(answerOf(sent).code))
      return failed(sent.attempt.httpStatus, 'the answer is not that of /services/collector/event');
    // Splunk's manual spells it both ways.
    const ackId = answerOf(sent).ackId ?? answerOf(sent).ackID;
    return ackId === undefined ? TAKEN : acknowledged(receiver, ask, Number(ackId));
  },
};
