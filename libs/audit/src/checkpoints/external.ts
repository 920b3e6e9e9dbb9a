import { json } from 'node:stream/consumers';
import { checkpointSchema, type Checkpoint } from '#libs/audit/evidence';
import type { Storage } from '#libs/platform/storage';

/** What a checkpoint claims. A file's name says all of it, so comparing needs only a listing. */
export type CheckpointSummary = Pick<Checkpoint, 'tenant' | 'seq' | 'hash' | 'time'>;

const ROOT = 'checkpoints';
const PER_FOLDER = 100_000;
const NAME = /\/(\d{16})-(0\d{15})-([\da-f]{64})\.json$/;

const padded = (number: number): string => String(number).padStart(16, '0');
const startOf = (tenant: string, seq: number): string =>
  `${ROOT}/${tenant}/${padded(Math.floor(seq / PER_FOLDER))}/${padded(seq)}`;

export const nameOf = ({ tenant, seq, time, hash }: CheckpointSummary): string =>
  `${startOf(tenant, seq)}-${padded(Date.parse(time))}-${hash}.json`;

export const publish = (storage: Storage, checkpoint: Checkpoint): Promise<void> =>
  storage.write(nameOf(checkpoint), [`${JSON.stringify(checkpoint)}\n`]);

/** In the order of the chain. */
export async function* listExternal(
  storage: Storage,
  tenant: string,
  fromSeq: number,
): AsyncGenerator<CheckpointSummary, undefined> {
  for await (const name of storage.list(`${ROOT}/${tenant}`, startOf(tenant, fromSeq))) {
    const [, seq, ms, hash] = NAME.exec(name) ?? [];
    const summary = hash && {
      tenant,
      seq: Number(seq),
      time: new Date(Number(ms)).toISOString(),
      hash,
    };
    if (summary && nameOf(summary) === name) yield summary;
  }
}

/** Nothing for a file that is not the checkpoint that its name says. Its signature is not checked. */
export async function readExternal(
  storage: Storage,
  summary: CheckpointSummary,
): Promise<Checkpoint | undefined> {
  const file = await storage.read(nameOf(summary));
  const parsed = await (file && json(file))?.catch((error: unknown) => {
    // A read that failed says nothing of the file.
    if (!(error instanceof SyntaxError)) throw error;
  });
  const { data } = checkpointSchema.safeParse(parsed);
  return data && nameOf(data) === nameOf(summary) ? data : undefined;
}

export async function* tenantsInStorage(storage: Storage): AsyncGenerator<string, undefined> {
  for (let after = ''; ;) {
    const tenant = (await storage.list(ROOT, after).next()).value?.split('/')[1];
    if (tenant === undefined) return;
    yield tenant;
    after = `${ROOT}/${tenant}/~`;
  }
}
