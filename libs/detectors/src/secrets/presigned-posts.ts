/* eslint-disable no-control-regex */
import type { Span } from './span.js';

const SIGN = /(?:\x02|["']?(?: ?[:=] ?| value=|\x01value|,\s{0,40}"value": ?)["'\x02]?)/.source;
/** A policy is a JSON object in base64. */
const POLICY = new RegExp(`policy${SIGN}e[wy][A-Za-z\\d+/]{30}`, 'gi');
const SIGNATURE = new RegExp(`signature${SIGN}[\\w+/]{8}`, 'gi');
const FIELD = new RegExp(
  `(?:x-(?:amz|goog)-(?:credential|security-token)|AWSAccessKeyId|policy|signature)${SIGN}$`,
  'i',
);
/** A policy and a session's token can each take a few thousand characters. */
const NEARBY = 6000;

/** Tells whether a match is near a position. Positions must not go down. */
function nearnessTo(pattern: RegExp, text: string): (position: number) => boolean {
  let matches: number[] | undefined;
  let nth = 0;
  return (position) => {
    matches ??= Array.from(text.matchAll(pattern), ({ index }) => index);
    while ((matches[nth] ?? Infinity) < position - NEARBY) nth++;
    return (matches[nth] ?? Infinity) <= position + NEARBY;
  };
}

/** Leaves out the fields of a presigned POST, which the client must send with its upload. */
export function withoutPresignedPosts(text: string, spans: Span[]): Span[] {
  const hasPolicy = nearnessTo(POLICY, text);
  const hasSignature = nearnessTo(SIGNATURE, text);
  const isField = ({ kind, start }: Span): boolean =>
    (kind === 'aws_key' || kind === 'credential' || kind === 'env_secret') &&
    hasPolicy(start) &&
    hasSignature(start) &&
    FIELD.test(text.slice(Math.max(0, start - 80), start));
  return spans.filter((span) => !isField(span));
}
