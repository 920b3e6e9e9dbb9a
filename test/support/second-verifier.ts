// A verifier written from docs/reference/evidence-format.md alone. It must import nothing of the product's.
import { createHash, createPublicKey, verify } from 'node:crypto';
import { unzip } from './unzip.js';

export interface Opinion {
  status: 'intact' | 'gap' | 'broken';
  firstBadSeq: number | null;
}

interface Position {
  seq: number;
  hash: string;
}
interface Manifest {
  format: string;
  version: number;
  tenant: { id: string };
  after: Position;
  last: Position;
  signer: string;
  files: Record<string, { bytes: number; sha256: string }>;
}
interface Key {
  fingerprint: string;
  publicKey: string;
  endorsement: string | null;
}
interface Notice {
  line: string;
  seq: number;
  type: string;
  detail: { ranges: [number, number][]; from: number; to: number };
}
type Fields = Partial<Record<string, unknown>>;
type Files = Map<string, Buffer>;

const LISTED = ['keys.json', 'README.txt'].concat(
  ['records', 'details', 'checkpoints', 'notices', 'policies'].map((name) => `${name}.jsonl`),
);
const LITTER = /(^|\/)(__MACOSX\/.*|\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$|\/$/;
const NOTICE_TYPES: unknown[] = ['audit.erased', 'audit.gap'];

class Broken extends Error {
  constructor(readonly seq: number | null = null) {
    super('broken');
  }
}
function need(holds: unknown, seq?: number): asserts holds {
  if (!holds) throw new Broken(seq);
}

const sha256 = (bytes: Buffer | string) => createHash('sha256').update(bytes).digest('hex');

function signed(key: Key | undefined, signature: unknown, ...fields: unknown[]): boolean {
  if (!key || typeof signature !== 'string') return false;
  const bytes = Buffer.from(signature, 'base64');
  const message = Buffer.from(fields.map((field) => `${String(field)}\n`).join(''));
  return bytes.toString('base64') === signature && verify(null, message, key.publicKey, bytes);
}

/** What follows the last LF is a line that cannot be read. */
function linesOf(file: Buffer): Buffer[] {
  const lines = file.toString('latin1').split('\n');
  if (lines.pop()) lines.push('');
  return lines.map((line) => Buffer.from(line, 'latin1'));
}

function fieldsOf(line: Buffer | string | undefined): Fields {
  try {
    return (JSON.parse(String(line)) as Fields | null) ?? {};
  } catch {
    return {};
  }
}

function opens({ salt, detail }: Fields, record: Fields): boolean {
  if (typeof salt !== 'string' || !/^[0-9a-f]{32}$/.test(salt)) return false;
  if (typeof detail !== 'string') return false;
  return sha256(Buffer.concat([Buffer.from(salt, 'hex'), Buffer.from(detail)])) === record.detail;
}

function filesOf(zip: Buffer): Files {
  const entries = unzip(zip).filter(([name]) => !LITTER.test(name));
  const manifest = entries.find(([name]) => /(^|\/)manifest\.json$/.test(name));
  need(manifest);
  const folder = manifest[0].slice(0, -'manifest.json'.length);
  need(entries.every(([name]) => name.startsWith(folder)));
  const files = new Map(entries.map(([name, bytes]) => [name.slice(folder.length), bytes]));
  need(files.size === entries.length);
  return files;
}

function file(files: Files, name: string): Buffer {
  const bytes = files.get(name);
  need(bytes);
  return bytes;
}

/** Steps 1 and 2, but for the hashes that are checked last. */
function signedManifest(files: Files) {
  const manifest = JSON.parse(String(file(files, 'manifest.json'))) as Manifest;
  need(manifest.format === 'gatehouse-evidence' && manifest.version === 1);
  const listed = Object.keys(manifest.files);
  need(LISTED.every((name) => listed.includes(name)));
  need(listed.every((name) => files.has(name)) && files.size === listed.length + 2);
  need(manifest.after.seq <= manifest.last.seq);

  for (const name of ['keys.json', 'notices.jsonl'])
    need(sha256(file(files, name)) === manifest.files[name]?.sha256);
  const keys = JSON.parse(String(file(files, 'keys.json'))) as Key[];
  keys.forEach(({ publicKey, fingerprint, endorsement }, index) => {
    const key = createPublicKey(publicKey);
    need(key.asymmetricKeyType === 'ed25519');
    need(sha256(key.export({ type: 'spki', format: 'der' })) === fingerprint);
    const fields = ['gatehouse-key/1', manifest.tenant.id, fingerprint];
    need(index === 0 || signed(keys[index - 1], endorsement, ...fields));
  });
  const signature = String(file(files, 'manifest.sig'));
  const signer = keys.find((key) => key.fingerprint === manifest.signer);
  const hash = sha256(file(files, 'manifest.json'));
  need(
    signature.endsWith('\n') && signed(signer, signature.slice(0, -1), 'gatehouse-pack/1', hash),
  );
  const descendsFrom = (fingerprint: string) => {
    const prints = keys.map((key) => key.fingerprint);
    return prints.slice(0, prints.indexOf(manifest.signer) + 1).includes(fingerprint);
  };
  return { manifest, keys, descendsFrom };
}

function noticesOf(files: Files, manifest: Manifest): Notice[] {
  return linesOf(file(files, 'notices.jsonl')).map((text) => {
    const notice = fieldsOf(text);
    need(typeof notice.record === 'string');
    const record = fieldsOf(notice.record);
    need(record.tenant === manifest.tenant.id && NOTICE_TYPES.includes(record.type));
    need(opens(notice, record));
    const detail = JSON.parse(notice.detail as string) as Notice['detail'];
    return { line: notice.record, seq: record.seq as number, type: record.type as string, detail };
  });
}

/** Steps 3 to 6, a record at a time, so that the first fault is the lowest. Gives each record's hash. */
function walk(files: Files, manifest: Manifest, keys: Key[], notices: Notice[]) {
  const { after, last, tenant } = manifest;
  const records = linesOf(file(files, 'records.jsonl'));
  const details = linesOf(file(files, 'details.jsonl'));
  const checkpoints = linesOf(file(files, 'checkpoints.jsonl')).map(fieldsOf);
  const hashes = new Map([[after.seq, after.hash]]);
  let vouched = after.seq;
  let previous: Fields | undefined;

  const passCheckpoints = (seq: number) => {
    while (checkpoints[0]?.seq === seq) {
      const it = (previous = checkpoints.shift() ?? {});
      const key = keys.find(({ fingerprint }) => fingerprint === it.key);
      need(it.version === 1 && it.tenant === tenant.id);
      need(signed(key, it.signature, 'gatehouse-checkpoint/1', it.tenant, seq, it.hash, it.time));
      need(it.hash === hashes.get(seq), vouched + 1);
      vouched = seq;
    }
  };

  passCheckpoints(after.seq);
  for (let seq = after.seq + 1; seq <= last.seq; seq++) {
    const line = records[seq - after.seq - 1];
    need(line, seq);
    const record = fieldsOf(line);
    const detail = fieldsOf(details[seq - after.seq - 1]);
    need(record.version === 1 && record.tenant === tenant.id && record.seq === seq, seq);
    need(detail.seq === seq && detail.hash === sha256(line), seq);
    need(record.prev === hashes.get(seq - 1), Math.max(seq - 1, after.seq + 1));
    const own = notices.find((notice) => notice.seq === seq);
    need(own ? own.line === String(line) : !NOTICE_TYPES.includes(record.type), vouched + 1);
    const erases = (notice: Notice) =>
      notice.type === 'audit.erased' &&
      notice.seq === detail.erasedBy &&
      notice.seq > seq &&
      notice.detail.ranges.some(([first, final]) => first <= seq && seq <= final);
    need('salt' in detail ? opens(detail, record) : notices.some(erases), seq);
    hashes.set(seq, sha256(line));
    passCheckpoints(seq);
  }
  need(hashes.get(last.seq) === last.hash, vouched + 1);
  const count = last.seq - after.seq;
  need(records.length === count && details.length === count, last.seq + 1);
  need(checkpoints.length === 0 && previous?.seq === last.seq);
  return hashes;
}

function soundPack(zip: Buffer) {
  const files = filesOf(zip);
  const { manifest, keys, descendsFrom } = signedManifest(files);
  const notices = noticesOf(files, manifest);
  const hashes = walk(files, manifest, keys, notices);
  for (const [name, { bytes, sha256: hash }] of Object.entries(manifest.files)) {
    need(file(files, name).length === bytes && sha256(file(files, name)) === hash);
  }
  const gaps = notices.filter(({ type }) => type === 'audit.gap');
  return { manifest, descendsFrom, hashes, gaps };
}

export function secondOpinion(zip: Buffer, trust: { key?: string; after?: Buffer } = {}): Opinion {
  try {
    const { manifest, descendsFrom, hashes, gaps } = soundPack(zip);
    need(trust.key === undefined || descendsFrom(trust.key));
    if (trust.after) {
      need(secondOpinion(trust.after).status !== 'broken');
      const earlier = soundPack(trust.after);
      const { tenant, signer, last } = earlier.manifest;
      need(tenant.id === manifest.tenant.id && descendsFrom(signer));
      need(manifest.after.seq <= last.seq);
      const lost = gaps
        .filter(({ line }) => !earlier.gaps.some((gap) => gap.line === line))
        .some(({ detail }) => detail.from <= last.seq && last.seq <= detail.to);
      need(lost || hashes.get(last.seq) === last.hash);
    }
    return { status: gaps.length > 0 ? 'gap' : 'intact', firstBadSeq: null };
  } catch (error) {
    // Whatever cannot be read as the page describes it is broken too.
    return { status: 'broken', firstBadSeq: error instanceof Broken ? error.seq : null };
  }
}
