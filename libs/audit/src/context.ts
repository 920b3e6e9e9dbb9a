import type { MasterKey } from '#libs/platform/config';
import type { Database } from '#libs/database';
import type { Storage } from '#libs/platform/storage';

/** What looking after chains takes. */
export interface ChainContext {
  readonly database: Database;
  readonly masterKey: MasterKey;
  readonly storage: Storage;
  readonly stopping: AbortSignal;
}
