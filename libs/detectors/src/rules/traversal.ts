import { anyOf, CLEAR, ruleSet } from './rule.js';

/** Files that hold credentials or accounts, wherever they are. */
export const SENSITIVE_FILE = anyOf(
  /etc[\\/]{1,4}(?:passwd|g?shadow|sudoers|master\.passwd)\b/,
  /\.ssh[\\/]{1,2}(?:id_[a-z\d]{3,10}\b(?!\.pub)|authorized_keys)/,
  /\.aws[\\/]{1,2}credentials|\.kube\/config|\.docker\/config\.json|\.git-credentials|\.netrc|\.pgpass/,
  /proc\/(?:self|\d{1,7})\/(?:environ|cmdline|mem)\b|run\/secrets\//,
  /system32[\\/]{1,2}config|windows[\\/]{1,2}win\.ini|boot\.ini/,
);
/** What is only suspect behind a climb. */
const OUTSIDE = anyOf(
  /etc[\\/](?:hosts|hostname|group|ssh|ssl|crontab|cron\.d)\b|var[\\/]log[\\/]|root[\\/]\.|windows[\\/]{1,2}system32/,
  /\.(?:ssh|aws|gnupg|bash_history|htpasswd)\b|id_(?:rsa|ed25519)\b/,
);
const UP = '\\.\\.[.;]{0,2}[\\\\/]{1,4}';
const FOLDERS = '(?:[\\w.-]{1,30}[\\\\/]{1,2}){0,3}?';
/** A value that is nothing but a path, as opposed to code that names one. */
const STARTS_VALUE = '(?<=(?:^|[\\x01\\x02])[\\w./\\\\-]{0,80})';
const SECRETS =
  '(?:\\.env(?:\\.(?:local|prod|production))?|secrets?[\\\\/][\\w.-]{1,40}|(?:secrets?|credentials|passwords?)\\.(?:txt|json|ya?ml|env))';

export const TRAVERSAL = [
  ruleSet({ reads: 'lower', needs: /\.\.[;\\/]/ }, [
    {
      detector: 'traversal',
      score: CLEAR,
      // Only the last step of a climb looks ahead, so a long one costs no more than its length.
      source: `${UP}(?!\\.\\.)${FOLDERS}(?:${SENSITIVE_FILE}|${OUTSIDE}|${SECRETS}(?=$|[\\x01\\x02])${STARTS_VALUE})`,
    },
  ]),
  ruleSet({ reads: 'lower', needs: /\.\.[;\\/]/ }, [
    {
      detector: 'traversal',
      score: 20,
      source: `(?:\\.\\.[\\\\/]){4,32}|\\.{4}//|/\\.\\.;/`,
      clearIfHidden: true,
    },
    {
      detector: 'traversal',
      score: 0,
      source: '\\.\\.(?<![.\\w]..)[\\\\/](?:\\.\\.[\\\\/]){0,2}',
      clearIfHidden: true,
    },
  ]),
  ruleSet({ reads: 'lower' }, [
    { detector: 'traversal', score: 25, source: SENSITIVE_FILE, clearIfHidden: true },
  ]),
];
