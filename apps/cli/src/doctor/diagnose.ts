import { unescape } from 'node:querystring';
import type { Environment } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';
import { checkCheckpoints } from './checkpoints.js';
import { checkDatabase } from './database.js';
import { checkEmbedded, type EmbeddedReport } from './embedded.js';
import { failed, notChecked, type Finding } from './finding.js';
import { checkDataDir } from './folder.js';
import { checkKeys } from './master-key.js';
import { checkAuthorities, checkProxies } from './network.js';
import { checkNode } from './node.js';
import { checkPort } from './ports.js';
import { checkRedis } from './redis.js';
import { checkSandbox } from './sandbox.js';
import { checkStorage } from './storage.js';
import { checkVariables } from './variables.js';

/** Runs every check side by side, and gives the findings in a fixed order. */
export async function diagnose(environment: Environment, timeoutMs: number): Promise<Finding[]> {
  const { settings, wrong, findings } = checkVariables(environment);
  const { databaseUrl, dataDir } = settings;

  /** In place of a wrong variable stands its default, and a check of that would mislead. */
  async function run(
    check: string,
    reads: RegExp,
    work: () => Promise<readonly Finding[]>,
  ): Promise<readonly Finding[]> {
    const variable = wrong.find((name) => reads.test(name));
    if (variable) return [notChecked(check, `${variable} is wrong`)];
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<Finding[]>((resolve) => {
      const fix =
        'Check that it is running and that no firewall is in the way, or raise --timeout.';
      timer = setTimeout(resolve, timeoutMs, [
        failed(check, `No answer within ${timeoutMs / 1000} s.`, fix),
      ]);
    });
    return Promise.race([work(), late])
      .catch((error: unknown) => [
        failed(
          check,
          `The check broke off: ${describeError(error)}.`,
          'Mend that, and run this again.',
        ),
      ])
      .finally(() => clearTimeout(timer));
  }

  let report: EmbeddedReport = { findings: [] };
  const database = run('database', /^DATABASE_URL$/, async () => {
    report = await (databaseUrl ? checkDatabase(databaseUrl) : checkEmbedded(dataDir));
    return report.findings;
  });
  const keys = database.then(() =>
    run('master key', /MASTER_KEY$/, () =>
      checkKeys(settings, report, Date.now() + timeoutMs * 0.8),
    ),
  );
  const storage = run('storage', /_STORAGE_URL$|^AWS_/, () => checkStorage(settings));
  const checkpoints = Promise.all([keys, storage]).then(([ofKeys, [ofStorage]]) =>
    run('checkpoints', /^$/, async () => {
      const tenantKeys = ofKeys.find(({ check }) => check === 'tenant keys');
      // The database is new, or another finding says why it cannot be looked into.
      if (!report.url || !tenantKeys) return [];
      if (!report.upToDate)
        return [notChecked('checkpoints', 'the schema is not that of this release')];
      if (tenantKeys.status === 'failed' || ofStorage?.status !== 'ok')
        return [notChecked('checkpoints', 'that needs the tenant keys and the storage')];
      return checkCheckpoints(settings, report.url, Date.now() + timeoutMs * 0.8);
    }),
  );
  const results = await Promise.all([
    run('data directory', /_DATA_DIR$/, () => checkDataDir(dataDir)),
    database,
    keys,
    run('redis', /^REDIS_URL$/, () => checkRedis(settings.redisUrl)),
    storage,
    checkpoints,
    run('sandbox', /_STDIO_/, () => checkSandbox(settings)),
    run('outbound proxy', /^https?_proxy$/i, () => checkProxies(settings)),
    run('extra CAs', /^$/, () => checkAuthorities(environment.NODE_EXTRA_CA_CERTS)),
    run('api port', /_(HOST|API_PORT)$/, () => checkPort('api', settings)),
    run('proxy port', /_(HOST|PROXY_PORT)$/, () => checkPort('proxy', settings)),
  ]);
  const closing = await run('database', /^$/, async () => {
    await report.close?.();
    return [];
  });
  const hide = hiding(environment);
  return [checkNode(process.versions.node), ...findings, ...results.flat(), ...closing].map(
    // Only a failure quotes what a server or a driver said.
    (finding) =>
      finding.status === 'failed' ? { ...finding, message: hide(finding.message) } : finding,
  );
}

function hiding(environment: Environment): (text: string) => string {
  const secrets = Object.entries(environment)
    .flatMap(([name, value = '']) =>
      /^(GATEHOUSE|AWS|PG).*(KEY|KEY_ID|TOKEN|PASSWORD)$/.test(name)
        ? [value]
        : (/^\w+:\/\/[^:/]*:(.+)@|[?&]password=([^&]+)/.exec(value)?.slice(1) ?? []),
    )
    .flatMap((secret) => (secret ? [secret, unescape(secret)] : []))
    .filter(({ length }) => length >= 4);
  return (text) => secrets.reduce((rest, secret) => rest.replaceAll(secret, '[redacted]'), text);
}
