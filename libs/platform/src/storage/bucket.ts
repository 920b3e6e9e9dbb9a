import { Readable } from 'node:stream';
import {
  AbortMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  ListMultipartUploadsCommand,
  ListObjectsV2Command,
  type ListObjectsV2CommandOutput,
  type S3Client,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import type { Bucket } from '#libs/platform/config';
import { s3Client, within } from './s3-client.js';
import { StorageUnavailable, type Storage } from './storage.js';

const TIMEOUT_MS = 20_000;
/** Of 5 MiB each, which is what an upload holds in memory. */
const PARTS_AT_ONCE = 2;

function fail(error: unknown): never {
  throw new StorageUnavailable(error);
}

const unless =
  (...names: string[]) =>
  (error: Error): undefined =>
    names.includes(error.name) ? undefined : fail(error);

export class BucketStorage implements Storage {
  private readonly client: S3Client;

  constructor(
    private readonly bucket: Bucket,
    private readonly timeoutMs = TIMEOUT_MS,
  ) {
    this.client = s3Client(bucket, timeoutMs);
  }

  /** An object appears only once its upload is complete, and a failed upload is aborted. */
  async write(key: string, content: Parameters<Storage['write']>[1]): Promise<void> {
    let contentFailure: { error: unknown } | undefined;
    async function* watched(): AsyncGenerator<Buffer, undefined> {
      try {
        for await (const part of content) yield typeof part === 'string' ? Buffer.from(part) : part;
      } catch (error) {
        contentFailure = { error };
        throw error;
      }
    }
    const parts = watched();
    // Through `next` alone, so that the stream throws no failure of the upload into the content.
    const Body = Readable.from({ [Symbol.asyncIterator]: () => ({ next: () => parts.next() }) });
    try {
      const params = { ...this.placeOf(key), Body };
      await new Upload({ client: this.client, params, queueSize: PARTS_AT_ONCE }).done();
    } catch (error) {
      throw contentFailure ? contentFailure.error : new StorageUnavailable(error);
    } finally {
      Body.destroy();
      await parts.return(undefined);
    }
  }

  async read(key: string): Promise<Readable | undefined> {
    const found = await this.client
      .send(new GetObjectCommand(this.placeOf(key)))
      .catch(unless('NoSuchKey'));
    if (!found) return undefined;
    const body = found.Body as Readable;
    // A failure before the first read is thrown by that read.
    body.on('error', () => undefined);
    return Readable.from(this.chunksOf(body), { objectMode: false }).once('close', () =>
      body.destroy(),
    );
  }

  async *list(folder: string, after = ''): AsyncGenerator<string, undefined> {
    const { name, prefix } = this.bucket;
    const Prefix = `${prefix}${folder}/`;
    const StartAfter = prefix + after > Prefix ? prefix + after : undefined;
    let previous = '';
    let ContinuationToken: string | undefined;
    do {
      const from = ContinuationToken ? { ContinuationToken } : { StartAfter };
      const page: ListObjectsV2CommandOutput = await this.client
        .send(new ListObjectsV2Command({ Bucket: name, Prefix, ...from }))
        .catch(fail);
      // A web page from a wrong endpoint parses as an empty listing, which would hide a rollback.
      if (page.IsTruncated === undefined || (page.IsTruncated && !page.NextContinuationToken))
        fail(new Error('its answer is not an S3 listing'));
      for (const { Key = '' } of page.Contents ?? []) {
        // Consoles make an empty object to show a folder.
        if (Key.endsWith('/')) continue;
        if (Key <= previous) fail(new Error('the bucket does not list its keys in order'));
        previous = Key;
        if (Key.startsWith(Prefix) && Key > prefix + after) yield Key.slice(prefix.length);
      }
      ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (ContinuationToken);
  }

  /** With it go the parts that a killed writer left of it. */
  async remove(key: string): Promise<void> {
    const place = this.placeOf(key);
    // Google answers 404 for a file that is not there, and a gateway may list no uploads.
    await this.client.send(new DeleteObjectCommand(place)).catch(unless('NoSuchKey'));
    const unfinished = await this.client
      .send(new ListMultipartUploadsCommand({ Bucket: place.Bucket, Prefix: place.Key }))
      .catch(unless('NotImplemented'));
    for (const { UploadId } of unfinished?.Uploads?.filter(({ Key }) => Key === place.Key) ?? [])
      await this.client
        .send(new AbortMultipartUploadCommand({ ...place, UploadId }))
        .catch(unless('NoSuchUpload'));
  }

  private placeOf(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket.name, Key: this.bucket.prefix + key };
  }

  /** Only the wait for the bucket is timed, so a slow reader is not cut off. */
  private async *chunksOf(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer, undefined> {
    for (const chunks = body[Symbol.asyncIterator](); ;) {
      const next = await within(this.timeoutMs, chunks.next()).catch(fail);
      if (next.done) return;
      yield next.value;
    }
  }
}
