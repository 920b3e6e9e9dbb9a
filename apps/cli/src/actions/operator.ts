import type { Answer } from '#libs/api-client';
import { asOperator, type OperatorOptions } from '../account/as-operator.js';
import { Failure } from '../terminal/exit.js';
import { show, type Format } from '../terminal/output.js';
import { confirm } from '../terminal/prompt.js';
import { fields, showList, table, time } from '../terminal/table.js';
import { quotaLine, tenantFacts } from './tenant-text.js';

type Options = OperatorOptions & Format;
type Usage = Answer<'GET /v1/operator/tenants/{tenant}'>;

const COUNTS = ['servers', 'tools', 'agents', 'members'] as const;
type Given = { rate?: string } & Partial<Record<(typeof COUNTS)[number], number | 'default'>>;

const quotaTable = ({ quotas, defaults, usage }: Usage): string[] =>
  table(['rate', ...COUNTS] as const, {
    QUOTA: (name) => name,
    USED: (name) => (name === 'rate' ? undefined : usage[name]),
    LIMIT: (name) => quotas[name] ?? `${defaults[name] ?? 'none'} (default)`,
  });

export async function list(options: Options & { status?: 'active' | 'suspended' }): Promise<void> {
  const { status } = options;
  showList(
    options,
    await asOperator(options, (client) => client.all('GET /v1/operator/tenants', { status })),
    {
      SLUG: ({ slug }) => slug,
      STATUS: ({ suspension }) => (suspension ? 'suspended' : 'active'),
      CREATED: ({ createdAt }) => time(createdAt),
      QUOTAS: quotaLine,
      NAME: ({ name }) => name,
    },
    `There are no ${status ? `${status} ` : ''}tenants.`,
  );
}

export async function describe(tenant: string, options: Options): Promise<void> {
  const found = await asOperator(options, (client) =>
    client.call('GET /v1/operator/tenants/{tenant}', { tenant }),
  );
  const { allowed, refused, held } = found.usage.last24h;
  show(options, found, [
    ...fields({
      ...tenantFacts(found),
      Events: found.usage.events,
      'Last 24 h': `${allowed} allowed, ${refused} refused, ${held} held`,
    }),
    '',
    ...quotaTable(found),
  ]);
}

export async function suspend(
  tenant: string,
  options: Options & { reason: string; yes?: boolean },
): Promise<void> {
  await confirm(`Suspend ${tenant}, ending its running calls and voiding its approvals?`, options);
  const body = { reason: options.reason };
  const changed = await asOperator(options, (client) =>
    client.call('POST /v1/operator/tenants/{tenant}/suspend', { tenant, body }),
  );
  show(options, changed, `Suspended ${tenant}.`);
}

export async function resume(
  tenant: string,
  options: Options & { reason?: string },
): Promise<void> {
  const body = { reason: options.reason };
  const changed = await asOperator(options, (client) =>
    client.call('POST /v1/operator/tenants/{tenant}/resume', { tenant, body }),
  );
  show(options, changed, `${tenant} is active.`);
}

export async function quotas(tenant: string, options: Options & Given): Promise<void> {
  const given = (['rate', ...COUNTS] as const).filter((name) => options[name] !== undefined);
  if (given.length === 0)
    throw new Failure(
      'usage',
      'Say what to set: --rate, --servers, --tools, --agents or --members.',
    );
  const body = Object.fromEntries(
    given.map((name) => [name, options[name] === 'default' ? null : options[name]]),
  );
  const changed = await asOperator(options, (client) =>
    client.call('PATCH /v1/operator/tenants/{tenant}/quotas', { tenant, body }),
  );
  const warnings = COUNTS.filter(
    (name) => changed.usage[name] > (changed.quotas[name] ?? Infinity),
  ).map((name) => `${tenant} has more ${name} than its quota. It keeps them, and can add none.`);
  show(options, changed, quotaTable(changed), warnings);
}
