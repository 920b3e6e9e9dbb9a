const LINE_FEED = 0x0a;
const decoder = new TextDecoder();

/** Is shown a line past the limit as it goes by. */
interface Skipping {
  add(text: string): void;
  end(): void;
}

/** Each line that is not blank. A line past the limit gives `undefined` at once, and is skipped. */
export async function* readLines(
  stream: AsyncIterable<Buffer>,
  maxBytes: number,
  skip?: () => Skipping,
): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let size = 0;
  let skipping: Skipping | undefined;
  const take = (): string => {
    skipping?.end();
    const line = decoder.decode(Buffer.concat(parts)).trimEnd();
    [parts, size, skipping] = [[], 0, undefined];
    return line;
  };

  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length;) {
      const lineFeed = chunk.indexOf(LINE_FEED, start);
      const end = lineFeed === -1 ? chunk.length : lineFeed;
      const wasWithinLimit = size <= maxBytes;
      size += end - start;
      if (size <= maxBytes) {
        parts.push(chunk.subarray(start, end));
      } else if (wasWithinLimit) {
        skipping = skip?.();
        for (const part of parts.splice(0)) skipping?.add(part.toString('latin1'));
        yield undefined;
      }
      skipping?.add(chunk.toString('latin1', start, end));
      const line = lineFeed === -1 ? '' : take();
      if (line) yield line;
      start = end + 1;
    }
  }
  const last = take();
  if (last) yield last;
}
