import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Answer, Client } from '#libs/api-client';
import { wholeLines } from '#libs/base/text';
import { signedIn } from '../account/signed-in.js';
import type { Common, Confirmed } from '../commands/declare.js';
import { EXIT, Failure } from '../terminal/exit.js';
import { printJson, show } from '../terminal/output.js';
import { confirm } from '../terminal/prompt.js';
import { showList, time } from '../terminal/table.js';
import { counted, linesOf } from '../terminal/text.js';
import { subjectName } from './names.js';
import { withFileName, printPolicy, readPolicyFile, type PolicyFile } from './policy-file.js';

type Strict = Common & { strict?: boolean };
type Saved = Answer<'PUT /policy'>;

const DIFF_WITHIN_MS = 3000;

const asFile = ({ version, source }: Answer<'GET /policy'>): PolicyFile => ({
  name: `version-${version}`,
  source,
});

/** Empty if only line ends or the byte order mark differ. */
function difference(from: PolicyFile, to: PolicyFile): string {
  const [before, after] = [wholeLines(from.source), wholeLines(to.source)];
  if (before === after) return '';
  const options = { timeout: DIFF_WITHIN_MS, headerOptions: FILE_HEADERS_ONLY };
  return (
    createTwoFilesPatch(from.name, to.name, before, after, undefined, undefined, options) ??
    `${from.name} and ${to.name} differ in too many lines to compare.\n`
  );
}

const tryOut = (client: Client, file: PolicyFile): Promise<Saved> =>
  client.call('PUT /policy', { dryRun: 'true', body: file.source }).catch(withFileName(file));

const warningLines = ({ warnings }: Pick<Saved, 'warnings'>): string[] =>
  warnings.map((warning) => `Warning: ${warning}`);

function showVerdict(options: Strict, verdict: Saved, line: string): void {
  const { warnings } = verdict;
  if (options.strict && warnings.length > 0) process.exitCode = EXIT.failed;
  const but = warnings.length > 0 ? `, with ${counted(warnings.length, 'warning')}` : '';
  show(options, verdict, `${line}${but}.`, warnings);
}

export async function get(version: number | undefined, options: Common): Promise<void> {
  const client = await signedIn(options);
  const policy = await (version === undefined
    ? client.call('GET /policy')
    : client.call('GET /policy/versions/{version}', { version: String(version) }));
  if (options.json) printJson(policy);
  else printPolicy(policy.source);
}

export async function check(path: string, options: Strict): Promise<void> {
  const file = await readPolicyFile(path);
  showVerdict(options, await tryOut(await signedIn(options), file), 'The policy is valid');
}

export async function test(path: string | undefined, options: Strict): Promise<void> {
  const client = await signedIn(options);
  const file = path ? await readPolicyFile(path) : asFile(await client.call('GET /policy'));
  // The API runs the tests, but does not say how many there were.
  const [verdict, { readPolicy }] = await Promise.all([
    tryOut(client, file),
    import('#libs/policy'),
  ]);
  const { tests = [] } = JSON.parse(readPolicy(file.source).json) as { tests?: unknown[] | null };
  if (!tests?.length)
    throw new Failure('failed', `${file.name} has no tests. Add them under "tests".`);
  const result = { ...verdict, tests: tests.length };
  showVerdict(options, result, `${counted(tests.length, 'test')} passed`);
}

export async function diff(path: string, options: Common & { exitCode?: boolean }): Promise<void> {
  const file = await readPolicyFile(path);
  const inForce = await (await signedIn(options)).call('GET /policy');
  const text = difference(asFile(inForce), file);
  if (text && options.exitCode) process.exitCode = EXIT.failed;
  show(options, { version: inForce.version, changed: text !== '', diff: text }, linesOf(text));
}

export async function apply(
  path: string,
  options: Confirmed & { ifVersion?: number },
): Promise<void> {
  const file = await readPolicyFile(path);
  const client = await signedIn(options);
  const inForce = await client.call('GET /policy');
  const { version } = inForce;
  if ((options.ifVersion ?? version) !== version)
    throw new Failure(
      'conflict',
      `The policy is at version ${version}, and not ${options.ifVersion}.`,
    );
  if (wholeLines(inForce.source) === wholeLines(file.source))
    return show(
      options,
      { saved: false, version, warnings: [] },
      `Nothing to apply: this is version ${version}.`,
    );

  if (!options.yes) {
    const details = [
      ...linesOf(difference(asFile(inForce), file)),
      ...warningLines(await tryOut(client, file)),
    ];
    await confirm(`Apply this policy to ${client.connection.slug}?`, options, details);
  }
  // Whatever was saved since the diff was shown must not be lost.
  const headers = { 'if-match': String(version) };
  const saved = await client
    .call('PUT /policy', { body: file.source, headers })
    .catch(withFileName(file));
  show(options, saved, `Version ${saved.version} is in force.`, saved.warnings);
}

export async function raiseLimit(tool: string, rate: string, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const body = { tool: subjectName(tool), rate };
  const { policy, version, warnings } = await client.call('POST /policy/raise-limit', { body });
  const file = { name: `version-${version + 1}`, source: policy };
  if (!options.yes) {
    const before = await client.call('GET /policy/versions/{version}', {
      version: String(version),
    });
    const { warnings: more } = await tryOut(client, file);
    await confirm(`Raise this limit for ${client.connection.slug}?`, options, [
      ...linesOf(difference(asFile(before), file)),
      ...warningLines({ warnings: [...warnings, ...more] }),
    ]);
  }
  const headers = { 'if-match': String(version) };
  const saved = await client
    .call('PUT /policy', { body: policy, headers })
    .catch(withFileName(file));
  const result = { ...saved, warnings: [...warnings, ...saved.warnings] };
  show(options, result, `Version ${saved.version} is in force.`, result.warnings);
}

export async function history(version: number | undefined, options: Common): Promise<void> {
  const client = await signedIn(options);
  if (version !== undefined) {
    const change = await client.call('GET /policy/versions/{version}/diff', {
      version: String(version),
    });
    return show(options, change, linesOf(change.diff));
  }
  showList(
    options,
    await client.all('GET /policy/versions'),
    {
      VERSION: (row) => row.version,
      SAVED: ({ createdAt }) => time(createdAt),
      AUTHOR: ({ authorEmail, author }) => authorEmail ?? author,
    },
    'There are no versions.',
  );
}

export async function rollback(version: number, options: Confirmed): Promise<void> {
  const client = await signedIn(options);
  const [inForce, earlier] = await Promise.all([
    client.call('GET /policy'),
    client.call('GET /policy/versions/{version}', { version: String(version) }),
  ]);
  const details = linesOf(difference(asFile(inForce), asFile(earlier)));
  await confirm(
    `Put version ${version} in force again for ${client.connection.slug}?`,
    options,
    details,
  );
  const headers = { 'if-match': String(inForce.version) };
  const saved = await client
    .call('POST /policy/rollback', { body: { version }, headers })
    .catch(withFileName(asFile(earlier)));
  show(
    options,
    saved,
    `Version ${saved.version} is in force, as a copy of ${version}.`,
    saved.warnings,
  );
}
