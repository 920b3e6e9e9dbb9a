import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { verifyPack } from '#libs/audit/evidence';
import { eventually } from '../../tools/harness/program.js';
import { useDeployment } from '../support/deployment.js';
import { forgersKey, joined, linesOf, relinked, sha256, zipOf } from '../support/pack-files.js';
import { fingerprintsOf, runVerify, savePack } from '../support/packs.js';
import { secondOpinion } from '../support/second-verifier.js';
import { unzip } from '../support/unzip.js';

const deployment = useDeployment({}, 'postgres');
const [RECORDS, DETAILS, CHECKPOINTS] = ['records', 'details', 'checkpoints'].map(
  (name) => `${name}.jsonl`,
);
/** The whole chain, and a later part of it. Both have erased details and two keys. */
let packs, key, early, foreign, scratch;

function opened(file) {
  const zip = readFileSync(file);
  const files = Object.fromEntries(unzip(zip));
  const { after, last } = JSON.parse(files['manifest.json']);
  const signed = linesOf(files[CHECKPOINTS]).map((line) => JSON.parse(line).seq);
  return { file, zip, files, after: after.seq, last: last.seq, signed };
}

beforeAll(async () => {
  const { tenant, agent } = await deployment.connect();
  const from = new Date().toISOString();
  early = opened(await savePack(deployment, tenant));
  const leaver = await tenant.api('POST', '/members', { email: 'sam@example.com', role: 'admin' });
  await tenant.request('POST', '/agents', { name: 'by-sam', roles: [] }, leaver.apiKey);
  await agent.call('read', { path: 'naïve 名前 \u2028 "quoted"\n' });
  await tenant.api('POST', '/keys/checkpoint/rotate');
  await savePack(deployment, tenant);
  await tenant.api('POST', '/people/offboard', { email: 'sam@example.com' });
  await tenant.runJob('/erasures', { email: 'sam@example.com', reason: 'asked' });
  await agent.call('write', { n: 1 });
  packs = [await savePack(deployment, tenant), await savePack(deployment, tenant, { from })].map(
    opened,
  );
  foreign = opened(await savePack(deployment, await deployment.signUp()));
  [key] = await fingerprintsOf(tenant);
  await deployment.gatehouse.stop();
  scratch = `${deployment.gatehouse.dataDir}/changed.zip`;
});

/** The verdict, once both verifiers have given it. */
async function verdictOn(zip, options?) {
  const { after, ...trust } = options ?? { key };
  writeFileSync(scratch, zip);
  const verdict = await verifyPack(scratch, { ...trust, after: after?.file });
  const { status, firstBadSeq = null } = verdict;
  const second = secondOpinion(zip, { ...trust, after: after?.zip });
  expect(second.status).toBe(status);
  // The page names no record for a pack that does not continue another.
  if (!after) expect(second.firstBadSeq).toBe(firstBadSeq);
  return verdict;
}

const check = (numRuns, ...parts) =>
  fc.assert(fc.asyncProperty(...parts), { seed: 7, numRuns, endOnFailure: true });
const anyPack = fc
  .nat(1)
  .map((index) => ({ ...packs[index], [fc.toStringMethod]: () => `packs[${index}]` }));
const place = fc.noBias(fc.nat(99_999));
const KINDS = ['remove', 'insert', 'reorder', 'truncate'];

function rearranged(lines, kind, a, b) {
  const [at, other] = [a % lines.length, b % lines.length];
  const result = [...lines];
  if (kind === 'remove') result.splice(at, 1);
  if (kind === 'insert') result.splice(a % (lines.length + 1), 0, lines[other]);
  if (kind === 'reorder') [result[at], result[other]] = [lines[other], lines[at]];
  if (kind === 'truncate') result.length = at;
  return result;
}

/** The number of the first line that differs, or nothing. */
function firstChanged(pack, files) {
  const indexes = [RECORDS, DETAILS].flatMap((name) => {
    const [was, is] = [pack.files[name], files[name]].map(linesOf);
    const index = [...was, undefined].findIndex((line, at) => line !== is[at]);
    return index < 0 ? [] : [index];
  });
  return indexes.length > 0 ? pack.after + Math.min(...indexes) + 1 : undefined;
}

function withLines(files, names, change) {
  const changed = names.map((name) => [name, joined(change(linesOf(files[name])))]);
  return { ...files, ...Object.fromEntries(changed) };
}

function withField(files, name, index, field, value) {
  return withLines(files, [name], (lines) =>
    lines.with(index, JSON.stringify({ ...JSON.parse(lines[index]), [field]: value })),
  );
}

test('the packs are intact to begin with, and have all that a pack can', async () => {
  for (const pack of packs) {
    expect(await verdictOn(pack.zip, { key, after: early })).toMatchObject({ status: 'intact' });
    expect(String(pack.files[DETAILS])).toContain('erasedBy');
    expect(new Set(pack.signed).size).toBeGreaterThan(1);
  }
  expect(packs[1].after).toBeGreaterThan(0);
  expect(await verdictOn(early.zip, { after: packs[0] })).toMatchObject({ status: 'broken' });
  expect(await verdictOn(packs[0].zip, { after: foreign })).toMatchObject({ status: 'broken' });
});

describe('every change is found', () => {
  test('one byte of any file, changed, added, removed or made its end', () =>
    check(250, anyPack, place, place, fc.nat(3), fc.nat(6), async (pack, which, a, kind, bit) => {
      const names = [RECORDS, DETAILS, ...Object.keys(pack.files)];
      const name = names[which % names.length];
      const bytes = pack.files[name];
      const at = a % bytes.length;
      const [flipped, rest] = [Buffer.of(bytes[at] ^ (1 << bit)), bytes.subarray(at + 1)];
      const tail = [[flipped, rest], [flipped, bytes.subarray(at)], [rest], []][kind];
      const files = { ...pack.files, [name]: Buffer.concat([bytes.subarray(0, at), ...tail]) };
      const { status, firstBadSeq } = await verdictOn(await zipOf(files));
      expect(status).toBe('broken');
      // A detail's line can be spelt otherwise, and then only the file's hash differs.
      const respelt = name === DETAILS && firstBadSeq === null && kind === 1;
      if (!respelt) expect(firstBadSeq).toBe(firstChanged(pack, files) ?? null);
    }));

  test('records, details or both, removed, inserted, reordered or truncated', () =>
    check(
      100,
      anyPack,
      fc.constantFrom([RECORDS], [DETAILS], [RECORDS, DETAILS]),
      fc.constantFrom(...KINDS),
      place,
      place,
      async (pack, names, kind, a, b) => {
        const files = withLines(pack.files, names, (lines) => rearranged(lines, kind, a, b));
        const firstBadSeq = firstChanged(pack, files);
        fc.pre(firstBadSeq !== undefined);
        expect(await verdictOn(await zipOf(files))).toMatchObject({
          status: 'broken',
          firstBadSeq,
        });
      },
    ));

  test('a record edited together with its hash', () =>
    check(40, anyPack, place, async (pack, a) => {
      const index = a % (pack.last - pack.after - 1);
      const edited = withField(pack.files, RECORDS, index, 'outcome', 'other');
      const hash = sha256(linesOf(edited[RECORDS])[index]);
      const zip = await zipOf(withField(edited, DETAILS, index, 'hash', hash));
      const seq = pack.after + index + 1;
      const before = pack.signed.findLast((signed) => signed < seq) ?? pack.after;
      const isNotice = String(edited[RECORDS]).split('\n')[index].includes('audit.erased');
      expect(await verdictOn(zip)).toMatchObject({
        status: 'broken',
        firstBadSeq: pack.signed.includes(seq) || isNotice ? before + 1 : seq,
      });
    }));

  test('any of those with the links made anew, with or without the later checkpoints', () =>
    check(
      120,
      anyPack,
      fc.constantFrom(...KINDS, 'record', 'detail'),
      place,
      place,
      fc.boolean(),
      async (pack, kind, a, b, dropCheckpoints) => {
        const index = a % (pack.last - pack.after);
        const edits = {
          record: () => withField(pack.files, RECORDS, index, 'actor', 'someone else'),
          detail: () => withField(pack.files, DETAILS, index, 'detail', '{}'),
        };
        let files = relinked(
          edits[kind]?.() ??
            withLines(pack.files, [RECORDS, DETAILS], (lines) => rearranged(lines, kind, a, b)),
        );
        const seq = firstChanged(pack, files);
        fc.pre(seq !== undefined);
        if (dropCheckpoints)
          files = withLines(files, [CHECKPOINTS], (lines) =>
            lines.filter((line) => JSON.parse(line).seq < seq),
          );
        const { status, firstBadSeq } = await verdictOn(await zipOf(files));
        expect(status).toBe('broken');
        const vouched = pack.signed.findLast((signed) => signed < seq) ?? pack.after;
        const details = linesOf(files[DETAILS]).map((line) => JSON.parse(line));
        // Unless a line that is missing or wrongly erased shows before the next signed hash does.
        const sooner = details.filter((it) => it.erasedBy && it.seq >= seq).map((it) => it.seq);
        if (kind === 'remove') sooner.push(pack.last);
        if (kind === 'truncate') expect(firstBadSeq).toBe(seq);
        else if (kind === 'detail' && details[index].erasedBy) expect(firstBadSeq).toBeNull();
        else expect([vouched + 1, ...(edits[kind] ? [] : sooner)]).toContain(firstBadSeq);
      },
    ));

  test('checkpoints, notices and policies, removed, inserted, reordered or truncated', () =>
    check(
      80,
      anyPack,
      fc.constantFrom(CHECKPOINTS, CHECKPOINTS, 'notices.jsonl', 'policies.jsonl'),
      fc.constantFrom(...KINDS),
      place,
      place,
      async (pack, name, kind, a, b) => {
        const files = withLines(pack.files, [name], (lines) => rearranged(lines, kind, a, b));
        fc.pre(!files[name].equals(pack.files[name]));
        expect(await verdictOn(await zipOf(files))).toMatchObject({
          status: 'broken',
          firstBadSeq: null,
        });
      },
    ));

  test('a detail passed off as erased', async () => {
    const [{ files }] = packs;
    const { erasedBy } = JSON.parse(linesOf(files[DETAILS]).find((it) => /"erasedBy"/.test(it)));
    const changed = withLines(files, [DETAILS], (lines) =>
      lines.with(1, JSON.stringify({ seq: 2, hash: JSON.parse(lines[1]).hash, erasedBy })),
    );
    expect(await verdictOn(await zipOf(changed))).toMatchObject({ firstBadSeq: 2 });
  });

  test("any file left out, or taken from another tenant's pack", async () => {
    for (const [name, bytes] of Object.entries(packs[0].files)) {
      const others = Object.entries(packs[0].files).filter(([other]) => other !== name);
      const swapped = bytes.equals(foreign.files[name]) ? [] : [[[name, foreign.files[name]]]];
      for (const instead of [[], ...swapped])
        expect([name, await verdictOn(await zipOf([...others, ...instead]))]).toMatchObject([
          name,
          { status: 'broken' },
        ]);
    }
  });

  test("a pack signed anew with a forger's key, put before or after the real ones", async () => {
    const { fingerprint, pem, signed } = forgersKey();
    const [{ files }] = packs;
    const manifest = JSON.parse(files['manifest.json']);
    const [first, ...later] = JSON.parse(files['keys.json']);
    const endorse = (print) => signed('gatehouse-key/1', manifest.tenant.id, print);
    const own = { keyId: 'x', fingerprint, publicKey: pem, endorsement: endorse(fingerprint) };
    const forged = (list) => {
      const keys = JSON.stringify(list);
      const listed = {
        ...manifest.files,
        'keys.json': { bytes: keys.length, sha256: sha256(keys) },
      };
      const text = JSON.stringify({ ...manifest, signer: fingerprint, files: listed });
      const signature = `${signed('gatehouse-pack/1', sha256(text))}\n`;
      return zipOf({
        ...files,
        'keys.json': keys,
        'manifest.json': text,
        'manifest.sig': signature,
      });
    };
    const before = await forged([own, { ...first, endorsement: endorse(key) }, ...later]);
    expect(await verdictOn(before, {})).toMatchObject({ status: 'intact', signerChecked: false });
    expect((await verdictOn(before)).reason).toContain('neither the given key');
    expect((await verdictOn(before, { after: early })).reason).toContain('its signer is neither');
    expect((await verdictOn(await forged([first, ...later, own]))).reason).toContain(
      'not signed by the key before it',
    );
  });
});

test('the same files verify however they are zipped again', () =>
  check(
    30,
    anyPack,
    fc.constantFrom('', 'pack/', 'Prüfung 2026/', 'Downloads/pack/'),
    fc.subarray(['.DS_Store', 'Thumbs.db', 'desktop.ini', '._records.jsonl', 'empty/']),
    fc.array(place, { minLength: 20, maxLength: 20 }),
    fc.record({ compress: fc.boolean(), fileComment: fc.constantFrom('', 'a comment') }),
    async (pack, folder, litter, order, options) => {
      const entries = [...Object.entries(pack.files), ...litter.map((name) => [name, 'litter'])]
        .map(([name, bytes]) => [folder + name, bytes])
        .concat(litter.length > 0 ? [[`__MACOSX/${folder}._manifest.json`, 'litter']] : [])
        .map((entry, index) => ({ entry, rank: order[index] }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ entry }) => entry);
      expect(await verdictOn(await zipOf(entries, options))).toMatchObject({ status: 'intact' });
    },
  ));

describe('bad input', () => {
  test('a pack cut anywhere', () =>
    check(40, anyPack, place, async ({ zip }, a) => {
      expect((await verdictOn(zip.subarray(0, a % zip.length))).reason).toMatch(/not a whole ZIP/);
    }));

  const changed = (more) => zipOf({ ...packs[0].files, ...more }, { compress: true });
  const added = (...more) => zipOf([...Object.entries(packs[0].files), ...more]);
  function uncounted(zip) {
    for (const fromEnd of [14, 12])
      zip.writeUInt16LE(zip.readUInt16LE(zip.length - fromEnd) - 1, zip.length - fromEnd);
    return zip;
  }
  const spaces = (mebibytes) => Buffer.alloc(mebibytes * 2 ** 20 + 1, ' ');
  test.each([
    ['an empty file', () => Buffer.alloc(0), /not a whole ZIP/],
    ['noise', () => randomBytes(5000), /not a whole ZIP/],
    ['an empty ZIP', () => zipOf([]), /not an evidence pack/],
    ["another program's ZIP", () => zipOf({ 'manifest.json': '{}' }), /not an evidence pack/],
    ['a pack in a ZIP', () => zipOf({ 'pack.zip': packs[0].zip }), /not an evidence pack/],
    ["another tenant's pack", () => foreign.zip, /neither the given key/],
    ['a file twice', () => added([RECORDS, packs[0].files[RECORDS]]), /same name/],
    ['a file twice, spelt apart', () => added([`./${RECORDS}`, '']), /same name/],
    ['a ZIP in front', () => Buffer.concat([foreign.zip, packs[0].zip]), /ZIP/],
    ['a second manifest', () => added(['old/manifest.json', '{}']), /exactly one/],
    ['an added file', () => added(['notes.txt', 'all is well']), /does not list/],
    ['a huge manifest', () => changed({ 'manifest.json': spaces(4) }), /over the limit/],
    ['a huge record', () => changed({ [RECORDS]: spaces(1) }), /over the limit/],
    ['a huge detail', () => changed({ [DETAILS]: spaces(16) }), /over the limit/],
    ['huge notices', () => changed({ 'notices.jsonl': spaces(64) }), /over the limit/],
    [
      'too many files',
      () => added(...Array.from({ length: 1000 }, (_, n) => [`${n}.txt`, ''])),
      /over the limit/,
    ],
  ])('%s', async (_, make, reason) => {
    expect(await verdictOn(await make())).toMatchObject({
      status: 'broken',
      reason: expect.stringMatching(reason),
    });
  });

  test('a file that the count leaves out, which other unzip programs would show', async () => {
    writeFileSync(scratch, uncounted(await added([DETAILS, ''])));
    expect((await verifyPack(scratch)).reason).toMatch(/does not account/);
  });

  test('a verdict that comes early leaves no file open', async () => {
    const long = Buffer.concat([Buffer.from('{}\n'), spaces(1)]);
    await verdictOn(await zipOf({ ...packs[0].files, [RECORDS]: long }));
    const isScratch = (fd) => {
      try {
        return readlinkSync(`/proc/self/fd/${fd}`) === scratch;
      } catch {
        return false;
      }
    };
    await eventually(() => !readdirSync('/proc/self/fd').some(isScratch), 5000);
  });
});

test('the command gives the same verdicts', async () => {
  const [{ files, zip, file }] = packs;
  const save = (name, bytes) => (writeFileSync(`${scratch}.${name}`, bytes), `${scratch}.${name}`);
  const edited = save('edited', await zipOf(withField(files, DETAILS, 2, 'detail', '{}')));
  const runs = [[file], [edited], [edited, '--json'], [save('cut', zip.subarray(0, -1))], ['none']];
  expect(await Promise.all(runs.map((run) => runVerify(deployment, ...run, '--key', key)))).toEqual(
    [
      { code: 0, output: expect.stringMatching(/^intact: [^]*erased: \d+ details/) },
      { code: 1, output: 'broken at record 3: the detail does not match the record\n' },
      { code: 1, output: expect.stringContaining('"firstBadSeq":3,') },
      { code: 1, output: expect.stringMatching(/^broken: it is not a whole ZIP file/) },
      { code: 1, output: expect.stringMatching(/^The pack must be a ZIP file .*ENOENT/) },
    ],
  );
});
