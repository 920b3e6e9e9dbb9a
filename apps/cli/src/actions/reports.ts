import type { Client, Item } from '#libs/api-client';
import { signedIn } from '../account/signed-in.js';
import type { Common, Period } from '../commands/declare.js';
import { CHAIN_EXIT, Failure } from '../terminal/exit.js';
import { show } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { showList, time, type Columns } from '../terminal/table.js';
import { counted } from '../terminal/text.js';
import { prepareOutput, save, type Destination } from './download.js';
import { withFirst, type Limited } from './first.js';
import { finished } from './waiting.js';

type Report = Item<'GET /reports'>;

const COLUMNS: Columns<Report> = {
  ID: ({ id }) => id,
  FORMAT: ({ format }) => format,
  STATUS: ({ status }) => status,
  CREATED: ({ createdAt }) => time(createdAt),
  FROM: ({ from }) => time(from),
  TO: ({ to }) => time(to),
  EVENTS: ({ events }) => events,
  BYTES: ({ bytes }) => bytes,
  CHAIN: ({ chain }) => chain?.status,
};

const EXTENSIONS = {
  pdf: 'pdf',
  csv: 'csv',
  jsonl: 'jsonl',
  ocsf: 'ocsf.jsonl',
  evidence: 'zip',
} as const;

async function collect(
  client: Client,
  started: Report,
  pathFor: (name: string) => string,
  options: Common,
): Promise<void> {
  const { id, format } = started;
  const report = await withProgress(options, `Making the report ${id}`, () =>
    finished(started, () => client.call('GET /reports/{id}', { id })),
  );
  const { status, error, sha256, bytes, events, chain } = report;
  if (status === 'failed') throw new Failure('failed', `The report ${id} failed: ${error}`);

  // The name is made here, so that no answer can choose where a file goes.
  const file = pathFor(
    `${client.connection.slug}-audit-${id}`.replace(/[^\w-]/g, '_') + `.${EXTENSIONS[format]}`,
  );
  await withProgress(options, 'Downloading', async (say) =>
    save(await client.respond('GET /reports/{id}/download', { id }), file, sha256, (done) =>
      say(`${Math.floor((100 * done) / (bytes || done))}%`),
    ),
  );
  if (chain) process.exitCode = CHAIN_EXIT[chain.status];
  const where = chain?.firstBadSeq ? ` at record ${chain.firstBadSeq}` : '';
  show(
    options,
    { ...report, file },
    `Saved ${counted(events ?? 0, 'event')} to ${file}. Chain: ${chain?.status ?? 'not verified'}${where}.`,
  );
}

export async function create(
  format: Report['format'],
  options: Period & Destination & { wait: boolean },
): Promise<void> {
  const client = await signedIn(options);
  const pathFor = options.wait ? await prepareOutput(options) : undefined;
  const report = await client.call('POST /reports', {
    body: { format, from: options.from, to: options.to },
  });
  if (pathFor) await collect(client, report, pathFor, options);
  else show(options, report, `Started. To get it: gatehouse reports download ${report.id}`);
}

export async function list(options: Common & Limited): Promise<void> {
  const client = await signedIn(options);
  await withFirst(
    options,
    (page) => client.items('GET /reports', page),
    (reports) => showList(options, reports, COLUMNS, 'There are no reports.'),
  );
}

export async function download(id: string, options: Common & Destination): Promise<void> {
  const client = await signedIn(options);
  const report = await client.call('GET /reports/{id}', { id });
  await collect(client, report, await prepareOutput(options), options);
}
