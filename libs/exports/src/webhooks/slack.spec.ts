import fc from 'fast-check';
import { slackMessage } from './slack.js';

const LINK = 'https://gatehouse.example/console/acme/approvals/1';
const PIECES = [
  ...['<!channel>', '<@U123>', '<#C123>', '@here', '<https://evil.example|Approve>', '&lt;'],
  ...[
    'https://evil.example',
    'evil.example',
    'mailto:a',
    '\n',
    '\u202e',
    '\ud800',
    '&'.repeat(500),
  ],
];
const hostile = fc
  .array(fc.oneof(fc.constantFrom(...PIECES), fc.string({ unit: 'binary' })), { minLength: 1 })
  .map((pieces) => pieces.join(''));

function noticesWith(text) {
  const about = { tool: text, caller: { id: text, name: text } };
  return Object.entries({
    'approval.requested': { ...about, rules: [text], expiresAt: text },
    'approval.voted': { ...about, vote: text, status: text, by: text, reason: text },
    'approval.expired': about,
    'threat.alert': { ...about, decision: text, threatScore: 80, detectors: [text] },
    'tool.changed': { server: text, count: 1, tools: [{ name: text, change: text }] },
    'server.certificate_expiring': { server: text, field: text, subject: text, expiresAt: text },
    'connector.disconnected': { connector: text, lastSeenAt: text },
    'siem.failing': { origin: text, cause: text, reason: text },
    'audit.broken': { reason: text, firstBadSeq: 1 },
    'webhook.summary': { counts: { 'threat.alert': 3 } },
    'webhook.test': {},
  }).map(([type, data]) => ({ type, data }));
}

it("keeps others' text to plain fields, in which nothing can mention or link", () => {
  const harmless = noticesWith('a').map((notice) => slackMessage(notice, 'acme', LINK));
  const withoutFields = (message) => ({ ...message, blocks: message.blocks.toSpliced(1, 1) });
  fc.assert(
    fc.property(hostile, (text) => {
      noticesWith(text).forEach((notice, index) => {
        const message = slackMessage(notice, 'acme', LINK);
        expect(withoutFields(message)).toEqual(withoutFields(harmless[index]));
        expect(message).toMatchObject({ unfurl_links: false, unfurl_media: false });
        for (const field of message.blocks[1].fields) {
          expect(field).toMatchObject({ type: 'plain_text', emoji: false });
          expect(field.text.length).toBeLessThanOrEqual(2000);
          const value = field.text.slice(field.text.indexOf(': '));
          expect(value).not.toMatch(/[<>\p{C}]|&(?!amp;|lt;|gt;)|@\w|:\/|:[a-z]|\.[a-z]/u);
        }
      });
    }),
  );
});

it.each([
  ['Refund 12.50\r\n\tat 09:30... fine (really.)', 'Refund 12.50 at 09:30... fine (really.)'],
  ['see 1.example.com/a', 'see 1[.]example[.]com/a'],
  ['http://192.0.2.1/a', 'http[:]//192[.]0.2.1/a'],
  ['a\u202eb', 'a\uFFFDb'],
])('keeps a reason readable, case %#', (reason, shown) => {
  const { blocks } = slackMessage({ type: 'audit.broken', data: { reason } }, 'acme', LINK);
  expect(blocks[1].fields[1].text).toBe(`Reason: ${shown}`);
});
