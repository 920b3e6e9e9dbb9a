import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { zipOf } from '../support/pack-files.js';
import { unzip } from '../support/unzip.js';

/** An uncompressed ZIP under Brotli, whose long window finds what a cluster's three databases share. */
export async function packFolder(folder, file) {
  const entries = readdirSync(folder, { recursive: true })
    .sort()
    .flatMap((name) => {
      const found = statSync(path.join(folder, name));
      if (found.isDirectory()) return [[`${name}/`]];
      return found.isFile() ? [[name, readFileSync(path.join(folder, name))]] : [];
    });
  const params = { [constants.BROTLI_PARAM_LGWIN]: 24, [constants.BROTLI_PARAM_QUALITY]: 9 };
  writeFileSync(file, brotliCompressSync(await zipOf(entries), { params }));
}

export function unpackFolder(file, folder) {
  for (const [name, bytes] of unzip(brotliDecompressSync(readFileSync(file)))) {
    if (name.endsWith('/')) mkdirSync(path.join(folder, name), { mode: 0o700 });
    else writeFileSync(path.join(folder, name), bytes, { mode: 0o600 });
  }
}
