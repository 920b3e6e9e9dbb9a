import { createHash, randomBytes } from 'node:crypto';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { buffer, json, text } from 'node:stream/consumers';
import * as s3 from '@aws-sdk/client-s3';
import { readSettings } from '#libs/platform/config';
import { openStorage, StorageUnavailable } from '#libs/platform/storage';
import { BucketStorage } from '../../libs/platform/src/storage/bucket.js';
import { checkStorage } from '../../apps/cli/src/doctor/storage.js';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { eventually, temporaryFolder } from '../../tools/harness/program.js';
import { awsVariables, Seaweed } from '../support/seaweed.js';
import { BUCKET_SERVICES, imitate } from '../support/bucket-services.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { serveOnLoopback } from '../support/loopback.js';
import { fingerprintsOf, runVerify, savePack } from '../support/packs.js';
import { startTinyproxy } from '../support/tinyproxy.js';

const Bucket = 'evidence';
const MEBIBYTE = randomBytes(2 ** 20);
const folder = temporaryFolder();
let seaweed, client;

function useVariables(variables) {
  for (const name of Object.keys(process.env)) if (/^AWS_/.test(name)) delete process.env[name];
  Object.assign(process.env, variables);
}
const open = (url) => openStorage(readSettings({ ...process.env, GATEHOUSE_STORAGE_URL: url }));
const uploads = async () =>
  (await client.send(new s3.ListMultipartUploadsCommand({ Bucket }))).Uploads ?? [];

async function all(keys) {
  const found = [];
  for await (const key of keys) found.push(key);
  return found;
}

async function* mebibytes(count, failure?) {
  for (let made = 0; made < count; made++) yield await Promise.resolve(MEBIBYTE);
  if (failure) throw failure;
}

beforeAll(async () => {
  seaweed = await Seaweed.create();
  useVariables({ ...seaweed.variables, AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true' });
  client = new s3.S3Client({ forcePathStyle: true });
  await eventually(() => client.send(new s3.CreateBucketCommand({ Bucket })).catch(() => false));
});
beforeEach(() => useVariables(seaweed.variables));
afterAll(async () => {
  await seaweed?.destroy();
  rmSync(folder, { recursive: true });
});

test.each([
  ['CONNECT', []],
  ['PUT', ['ConnectPort 443']],
])('a bucket is reached through an outbound proxy, by %s', async (method, rules) => {
  const proxy = await startTinyproxy(...rules);
  try {
    const GATEHOUSE_STORAGE_URL = `s3://${Bucket}/proxied`;
    const settings = readSettings({
      ...seaweed.variables,
      ...proxy.variables,
      GATEHOUSE_STORAGE_URL,
    });
    const storage = openStorage(settings);
    await storage.write(method, mebibytes(6));
    const stored = await buffer(await storage.read(method));
    expect(stored.equals(Buffer.concat(Array(6).fill(MEBIBYTE)))).toBe(true);
    expect(proxy.asked().map((line) => line.split(' ')[0])).toContain(method);
  } finally {
    await proxy.stop();
  }
});

describe.each([
  [
    'a folder',
    `file://${folder}`,
    () => readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.partial')),
  ],
  ['a bucket', `s3://${Bucket}/contract/one`, uploads],
])('%s', (_, url, leftovers) => {
  let storage;
  beforeEach(() => void (storage ??= open(url)));

  it('writes, replaces and removes a file, and has none that was not written', async () => {
    expect(await storage.read('small/a')).toBeUndefined();
    // The empty one last, as SeaweedFS takes 13 s to replace it.
    for (const parts of [['naïve ', '名前'], ['again'], []]) {
      await storage.write('small/a', parts);
      expect(await text(await storage.read('small/a'))).toBe(parts.join(''));
    }
    await storage.write('small/ab', ['stays']);
    await storage.remove('small/a');
    await storage.remove('small/a');
    expect(await storage.read('small/a')).toBeUndefined();
    expect(await all(storage.list('small'))).toEqual(['small/ab']);
  });

  it('streams a large file, which appears only when it is whole', async () => {
    async function* content() {
      yield* mebibytes(11);
      await eventually(async () => (await leftovers()).length > 0);
      expect(await storage.read('large/a')).toBeUndefined();
      expect(await all(storage.list('large'))).toEqual([]);
      yield 'end';
    }
    await storage.write('large/a', content());
    const whole = Buffer.concat([...Array(11).fill(MEBIBYTE), Buffer.from('end')]);
    expect((await buffer(await storage.read('large/a'))).equals(whole)).toBe(true);
  });

  it.each([0, 1, 11])('keeps the old file when the content fails after %i MiB', async (size) => {
    const failure = new Error('the chain is broken');
    await storage.write('failed/a', ['old']);
    await expect(storage.write('failed/a', mebibytes(size, failure))).rejects.toBe(failure);
    expect(await text(await storage.read('failed/a'))).toBe('old');
    expect(await leftovers()).toEqual([]);
  });

  it('lists in order, from any point', async () => {
    const keys = ['a/0/01', 'a/0/02-x', 'a/0/10', 'a/1/11', 'b/0/01', 'c'].map((k) => `list/${k}`);
    for (const key of [...keys, 'listing/a', 'lis/a'].reverse()) await storage.write(key, [key]);
    const between = ['', 'list/a/0/02', 'list/a/0/99', 'list/a/~', 'list/a/2/0', 'list/z', 'z'];
    for (const start of ['list', 'list/a', 'list/none'])
      for (const after of [...between, ...keys])
        expect([start, after, await all(storage.list(start, after))]).toEqual([
          start,
          after,
          keys.filter((key) => key.startsWith(`${start}/`) && key > after),
        ]);
  });

  it('lists more than a page', async () => {
    const keys = Array.from({ length: 1020 }, (_, n) => `many/${n % 2}/${1000 + n}`).sort();
    for (let at = 0; at < keys.length; at += 20)
      await Promise.all(keys.slice(at, at + 20).map((key) => storage.write(key, [])));
    expect(await all(storage.list('many', keys[4]))).toEqual(keys.slice(5));
  });
});

it("removes a killed writer's parts with the file", async () => {
  await client.send(new s3.CreateMultipartUploadCommand({ Bucket, Key: 'killed/a' }));
  expect(await uploads()).toHaveLength(1);
  await open(`s3://${Bucket}`).remove('killed/a');
  expect(await uploads()).toEqual([]);
});

it.each(Object.keys(BUCKET_SERVICES))('keeps to the rules of %s', async (service) => {
  const server = await imitate(service, seaweed.variables.AWS_ENDPOINT_URL);
  useVariables(awsVariables(server.origin, seaweed.variables.AWS_SECRET_ACCESS_KEY));
  const storage = open(`s3://${Bucket}/${service.replaceAll(' ', '-')}`);
  try {
    await storage.write('a/large', mebibytes(11));
    await storage.write('a/empty', []);
    await storage.write('a/small', ['text']);
    const whole = Buffer.concat(Array(11).fill(MEBIBYTE));
    expect((await buffer(await storage.read('a/large'))).equals(whole)).toBe(true);
    expect(await all(storage.list('a', 'a/empty'))).toEqual(['a/large', 'a/small']);
    await storage.remove('a/large');
    await storage.remove('a/large');
    expect(await storage.read('a/large')).toBeUndefined();

    // The SDK as it comes does not.
    if (service === 'a bucket with Object Lock') return;
    const plain = new s3.S3Client({ forcePathStyle: true });
    const put = new s3.PutObjectCommand({ Bucket, Key: 'plain', Body: 'text' });
    await expect(plain.send(put)).rejects.toThrow('checksum');
  } finally {
    server.stop();
  }
});

it.each([
  [{}, { status: 'ok' }],
  [{ AWS_SECRET_ACCESS_KEY: 'wrong' }, { fix: expect.stringContaining('AWS_SECRET_ACCESS_KEY') }],
  [{ AWS_REGION: undefined }, { fix: expect.stringContaining('AWS_REGION') }],
  [{ AWS_REGION: '' }, { fix: expect.stringContaining('AWS_REGION') }],
  [{ AWS_REGION: 'us-east-1 ', AWS_MAX_ATTEMPTS: '', AWS_ENDPOINT_URL_S3: ' ' }, { status: 'ok' }],
])('doctor tries an upload in parts, with %j', async (variables, expected) => {
  useVariables(JSON.parse(JSON.stringify({ ...seaweed.variables, ...variables })));
  const settings = readSettings({ ...process.env, GATEHOUSE_STORAGE_URL: `s3://${Bucket}/doctor` });
  expect(await checkStorage(settings)).toMatchObject([expected]);
});

const doctorAt = (GATEHOUSE_STORAGE_URL) =>
  checkStorage(readSettings({ ...process.env, GATEHOUSE_STORAGE_URL }));

it('takes the region from a profile if AWS_REGION is empty', async () => {
  writeFileSync(`${folder}/config`, '[default]\nregion = us-east-1\n');
  useVariables({ ...seaweed.variables, AWS_REGION: '', AWS_CONFIG_FILE: `${folder}/config` });
  expect(await doctorAt(`s3://${Bucket}/doctor`)).toMatchObject([{ status: 'ok' }]);
});

it('doctor fails on a misspelt bucket, and does not create it', async () => {
  expect(await doctorAt('s3://evidnce/prod')).toMatchObject([
    { status: 'failed', fix: expect.stringContaining('Create the bucket') },
  ]);
  const { Buckets } = await client.send(new s3.ListBucketsCommand({}));
  expect(Buckets.map(({ Name }) => Name)).toEqual([Bucket]);
});

it('doctor names an https endpoint that speaks plain HTTP', async () => {
  process.env.AWS_ENDPOINT_URL_S3 = process.env.AWS_ENDPOINT_URL_S3.replace('http:', 'https:');
  expect(await doctorAt(`s3://${Bucket}`)).toMatchObject([
    {
      message: expect.stringContaining('does not speak TLS'),
      fix: expect.stringContaining('AWS_ENDPOINT_URL_S3'),
    },
  ]);
});

describe('failures are StorageUnavailable', () => {
  async function expectAllToFail(storage, reason) {
    let closed = false;
    async function* content() {
      try {
        yield* mebibytes(64);
      } finally {
        closed = true;
      }
    }
    const attempts = await Promise.allSettled([
      storage.write('a/b', ['text']),
      storage.write('a/c', content()),
      storage.read('a/b').then(buffer),
      all(storage.list('a')),
      storage.remove('a/b'),
    ]);
    for (const attempt of attempts) {
      expect(attempt.reason).toBeInstanceOf(StorageUnavailable);
      expect(attempt.reason.message).toMatch(reason);
    }
    return closed;
  }

  async function withServer(answer, work) {
    const server = await serveOnLoopback(answer);
    useVariables({ ...awsVariables(server.origin, 'secret'), AWS_MAX_ATTEMPTS: '1' });
    try {
      await work(new BucketStorage({ name: Bucket, prefix: '', pathStyle: true }, 500));
    } finally {
      server.stop();
    }
  }

  test('a folder that is a file', async () => {
    writeFileSync(`${folder}/file`, '');
    await expectAllToFail(open(`file://${folder}/file`), /ENOTDIR/);
  });

  test('a wrong secret, which also ends the content', async () => {
    process.env.AWS_SECRET_ACCESS_KEY = 'wrong';
    expect(await expectAllToFail(open(`s3://${Bucket}`), /signature/i)).toBe(true);
  });

  test('a bucket that does not exist is not an empty one', async () => {
    await expect(all(open('s3://missing').list('a'))).rejects.toThrow(StorageUnavailable);
    await expect(open('s3://missing').read('a/b')).rejects.toThrow(StorageUnavailable);
  });

  test.each([
    ['never answers', () => undefined],
    ['stalls in its answer', (_, response) => response.writeHead(200).write('<')],
  ])('a server that %s', (_, answer) =>
    withServer(answer, (storage) => expectAllToFail(storage, /500 ?ms/)),
  );

  test.each([
    ['<html><body>Welcome</body></html>', /not an S3 listing/],
    [
      '<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>a/2</Key></Contents><Contents><Key>a/1</Key></Contents></ListBucketResult>',
      /in order/,
    ],
  ])('a listing that cannot be relied on: %#', (page, reason) =>
    withServer(
      (_, response) => response.end(page),
      (storage) => expect(all(storage.list('a'))).rejects.toThrow(reason),
    ),
  );
});

test('Gatehouse keeps packs and checkpoints in a bucket, and verifies against them', async () => {
  const url = `s3://${Bucket}/site/`;
  const gatehouse = await Gatehouse.prepare({ ...seaweed.variables, GATEHOUSE_STORAGE_URL: url });
  try {
    await gatehouse.start();
    const tenant = await Tenant.signUp(gatehouse.apiUrl);
    const pack = await savePack({ gatehouse }, tenant);
    const [key] = await fingerprintsOf(tenant);
    expect(await runVerify({ gatehouse }, pack, '--key', key)).toMatchObject({ code: 0 });
    expect(await tenant.verify()).toMatchObject({ status: 'intact' });

    const bucket = open(`s3://${Bucket}`);
    expect(await all(bucket.list('site/reports'))).toHaveLength(1);
    const [name] = await all(bucket.list(`site/checkpoints/${tenant.id}`));
    const checkpoint = await json(await bucket.read(name));
    expect(checkpoint).toMatchObject({ tenant: tenant.id, key });
    expect(readdirSync(gatehouse.dataDir).join()).not.toMatch(/checkpoints|reports/);
    expect(gatehouse.output).not.toMatch(/Warning/);

    const other = createHash('sha256').update('another history').digest('hex');
    await bucket.write(name.replace(checkpoint.hash, other), ['{}']);
    expect(await tenant.verify()).toMatchObject({ status: 'broken' });
  } finally {
    await gatehouse.destroy();
  }
});
