import addresses from 'email-addresses';
import { z } from 'zod';
import { listed, listOf, textCheck, type Violation } from './check.js';
import { isHostPattern, isPlainHost, matchesHost } from './host.js';

const MAX_LENGTH = 2048;
const DOMAIN_HELP = 'must be a domain in ASCII, such as example.com or *.example.com, without @';
const UNPARSABLE = 'must be plain email addresses, separated by commas';

/** Without %, ! and quotes, which relay mail onwards, or |, / and a first -, which sendmail obeys. */
const LOCAL_PART = /^\w[\w.+'=&#-]{0,63}$/;

function checkAddresses(text: string, domains: readonly string[]): Violation {
  if (/[\p{Cc}\u2028\u2029]/u.test(text))
    return 'must not contain line breaks or control characters';
  // Mailers disagree on escapes, encoded words, comments, groups and source routes.
  if (/\\|=\?/.test(text) || /[():;[\]]/.test(text.replace(/"[^"]*"/g, ''))) return UNPARSABLE;

  const parsed = addresses.parseAddressList({ input: text, rfc6532: true }) ?? [];
  const mailboxes = parsed.filter((entry) => entry.type === 'mailbox');
  // An @ in a display name is an address to a mailer that merely splits on commas.
  const atSigns = text.normalize('NFKC').split('@').length - 1;
  if (mailboxes.length === 0 || mailboxes.length !== atSigns) return UNPARSABLE;

  for (const { local, domain, parts } of mailboxes) {
    if (!LOCAL_PART.test(local) || parts.address.tokens.trim() !== `${local}@${domain}`) {
      return UNPARSABLE;
    }
    const host = domain.toLowerCase();
    const isPlain = !/\P{ASCII}/u.test(domain) && isPlainHost(host);
    if (!isPlain || !domains.some((pattern) => matchesHost(pattern, host))) {
      return `may hold only addresses at ${listed(domains)}`;
    }
  }
  return undefined;
}

export const emailSchema = z
  .strictObject({
    domains: listOf(z.string(DOMAIN_HELP).refine(isHostPattern, DOMAIN_HELP)).describe(
      'The domains that mail may go to.',
    ),
  })
  .transform(({ domains }) => textCheck(MAX_LENGTH, (text) => checkAddresses(text, domains)));
