import { writeFileSync } from 'node:fs';
import { GENERATED, withGenerated } from './pages.js';

for (const [page, generate] of Object.entries(GENERATED))
  writeFileSync(page, withGenerated(page, await generate()));
