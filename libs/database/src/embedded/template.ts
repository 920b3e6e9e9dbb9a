import { fileURLToPath } from 'node:url';
import { DEPENDENCIES } from '#libs/platform/config';

/** An empty cluster, made by the build: making one takes most of a first start's five seconds. */
export const TEMPLATE_FILE = fileURLToPath(
  new URL(`empty-${DEPENDENCIES['@electric-sql/pglite']}.tar.gz`, import.meta.url),
);
