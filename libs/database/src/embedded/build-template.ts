import { existsSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { PGlite } from '@electric-sql/pglite';
import { TEMPLATE_FILE } from './template.js';

if (!existsSync(TEMPLATE_FILE)) {
  const database = await PGlite.create();
  await database.exec('CHECKPOINT');
  const archive = await database.dumpDataDir('gzip');
  await database.close();
  await writeFile(`${TEMPLATE_FILE}.partial`, new Uint8Array(await archive.arrayBuffer()));
  await rename(`${TEMPLATE_FILE}.partial`, TEMPLATE_FILE);
}
