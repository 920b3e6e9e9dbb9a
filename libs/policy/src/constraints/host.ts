const NAME = /^[a-z\d_-]+(?:\.[a-z\d_-]+)*$/;

/** In lower case, in ASCII, and spelled as the URL standard writes it (so not `0x7f.1`). */
export function isPlainHost(host: string): boolean {
  if (host.length > 253 || !(NAME.test(host) || /^\[[\da-f:]+\]$/.test(host))) return false;
  return URL.canParse(`http://${host}`) && new URL(`http://${host}`).hostname === host;
}

export function isHostPattern(pattern: string): boolean {
  return isPlainHost(pattern.toLowerCase().replace(/^\*\./, 'any.'));
}

/** `*.example.com` covers every name below example.com, and not example.com itself. */
export function matchesHost(pattern: string, host: string): boolean {
  const lower = pattern.toLowerCase();
  return lower.startsWith('*.') ? host.endsWith(lower.slice(1)) : host === lower;
}
