import { readConfig } from '#libs/platform/config';
import { Database } from '#libs/database';
import { openStorage } from '#libs/platform/storage';

/** What a worker of this deployment has at hand. The caller closes its `database`. */
export async function openKeeper({ gatehouse }) {
  const config = readConfig(gatehouse.env);
  return {
    database: await Database.connect(config.databaseUrl),
    storage: openStorage(config),
    masterKey: config.masterKey,
    stopping: new AbortController().signal,
  };
}

export async function withKeeper(deployment, work) {
  const keeper = await openKeeper(deployment);
  return work(keeper).finally(() => keeper.database.close());
}
