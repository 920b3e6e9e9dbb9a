import { clip } from '#libs/base/json';
import { describeSize } from '#libs/base/units';

/** The message names the cause for the tenant, and holds none of the operator's credentials. */
export class DownloadFailed extends Error {
  constructor(
    cause: string,
    /** All that the installer said. */
    readonly output = '',
  ) {
    super(`its package could not be installed: ${cause.replace(/[\p{Cc}\p{Cs}]/gu, ' ')}`);
  }
}

export const tooLarge = (bytes: number): DownloadFailed =>
  new DownloadFailed(`it is larger than ${describeSize(bytes)} (GATEHOUSE_STDIO_PACKAGE_SIZE)`);

const LAST_LINES = 12;
const NOISE =
  /^(npm (error|ERR!|notice|warn)\s*$|npm (notice|warn)|(npm error\s)?\s*at |.*(complete log|_logs))/;

const UNREACHABLE =
  /\b(ECONNREFUSED|ECONNRESET|ENOTFOUND|EAI_AGAIN|E\w*TIME(D)?OUT|E(NET|HOST)UNREACH|FETCH_ERROR)\b|error sending request|dns error|operation timed out/;

/** What npm and uv print for each, with `REGISTRY` for the variable that names their mirror. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [
    /SELF_SIGNED_CERT|UNABLE_TO_(VERIFY_LEAF|GET_ISSUER)|invalid peer certificate: (UnknownIssuer|Other)/,
    "the registry's certificate is from an unknown authority, which the operator can add with NODE_EXTRA_CA_CERTS",
  ],
  [
    /CERT_HAS_EXPIRED|CERT_ALTNAME_INVALID|invalid peer certificate/,
    "the registry's certificate is not valid",
  ],
  [
    /\bE40[13]\b|40[13] (Unauthorized|Forbidden)/,
    'the registry refused the download, and the operator can give it credentials in REGISTRY',
  ],
  [/\bE404\b|was not found in the package registry/, 'the registry has no such package'],
  [/\bETARGET\b|there is no version of/, 'the registry has no such version'],
  [/\bEINTEGRITY\b|Hash mismatch/, 'a file differs from the one that was pinned or announced'],
  [/\bENOSPC\b|No space left/, 'the disk, or GATEHOUSE_STDIO_TMP_SIZE, is full'],
];

/** Of a `Mirror`. */
interface Registry {
  readonly variable: string;
  readonly isNamed?: boolean;
  readonly hosts: readonly string[];
}

function whyUnreachable(output: string, { variable, isNamed, hosts }: Registry): string {
  // The installer sees every failure in the sandbox alike, so Gatehouse's own lines go first.
  const own = output.match(/^Gatehouse: (refused|could not connect to) .*/gm);
  const ofRegistry = own?.filter((line) => hosts.some((host) => line.includes(` ${host}:`)));
  const [ofProxy] = /the outbound proxy in .*/.exec(ofRegistry?.join('\n') ?? '') ?? [];
  if (ofProxy) return clip(ofProxy, 300);
  if (ofRegistry?.length === 0) return 'a host that it downloads from cannot be reached';
  const what = /ECONNREFUSED|Connection refused/.test(ofRegistry?.join() ?? output)
    ? 'refused the connection'
    : 'cannot be reached';
  return isNamed
    ? `the mirror in ${variable} ${what}, so the operator should check its address and that it is running`
    : `the registry ${what}, and the operator can name a mirror in ${variable}`;
}

/** `registry` is left out for a step that does not use it. */
export function explainFailure(exit: string, output: string, registry?: Registry): DownloadFailed {
  // uv wraps its sentences, and draws a tree beside them.
  const text = output.replace(/[\s│├╰─▶×]+/g, ' ');
  const cause = registry
    ? (CAUSES.find(([sign]) => sign.test(text))?.[1].replace('REGISTRY', registry.variable) ??
      (UNREACHABLE.test(text) ? whyUnreachable(output, registry) : `the installer ${exit}`))
    : UNREACHABLE.test(text)
      ? 'an install script cannot reach a host, and has only those that the server is given'
      : `an install script ${exit}`;
  const lines = output
    .split('\n')
    .filter((line) => line.trim() && !NOISE.test(line))
    .slice(-LAST_LINES)
    .map((line) => clip(line.trim(), 300));
  return new DownloadFailed(
    lines.length > 0 ? `${cause}; its last lines were: ${lines.join(' | ')}` : cause,
    text,
  );
}
