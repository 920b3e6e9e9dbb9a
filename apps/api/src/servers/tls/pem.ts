export interface PemBlock {
  readonly label: string;
  /** Undefined if the block is cut off, or is no base64. */
  readonly der: Buffer | undefined;
  readonly isEncrypted: boolean;
}

const BOUNDARY = /-----(BEGIN|END) ([A-Z\d ]{1,40})-----/g;

/**
 * The blocks of a PEM text (RFC 7468). Whatever stands between them is ignored, and so are lines
 * that were commented out. Line ends may be lost or escaped, as in a value copied from JSON.
 */
export function readPem(given: string): PemBlock[] {
  const text = given
    .split(/\r|\n|\\[rn]/)
    .filter((line) => !line.trimStart().startsWith('#'))
    .join('\n');
  const boundaries = [...text.matchAll(BOUNDARY)];
  return boundaries.flatMap(({ 0: line, 1: kind, 2: label = '', index }, position): PemBlock[] => {
    const cutOff = [{ label, der: undefined, isEncrypted: false }];
    if (kind === 'END') return boundaries[position - 1]?.[1] === 'BEGIN' ? [] : cutOff;
    const end = boundaries[position + 1];
    if (end?.[1] !== 'END' || end[2] !== label) return cutOff;
    const body = text.slice(index + line.length, end.index).replace(/\s/g, '');
    const der = /^[A-Za-z\d+/]+={0,2}$/.test(body) ? Buffer.from(body, 'base64') : undefined;
    const isEncrypted = label.startsWith('ENCRYPTED') || body.startsWith('Proc-Type:4,ENCRYPTED');
    return [{ label, der, isEncrypted }];
  });
}
