import { readdirSync } from 'node:fs';
import path from 'node:path';

/** The address of the embedded database of a running Gatehouse that has this TMPDIR to itself. */
export function embeddedUrlIn(tmpdir) {
  const socketDir = readdirSync(tmpdir).find((name) => name.startsWith('gatehouse-db-'));
  return `postgresql://postgres@localhost/postgres?host=${path.join(tmpdir, socketDir)}`;
}
