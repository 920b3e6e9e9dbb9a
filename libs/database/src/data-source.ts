import pg from 'pg';
import { DataSource, DefaultNamingStrategy } from 'typeorm';
import { StartupError } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';
import { migrations } from '../../../migrations/index.js';
import { UpstreamAccount } from './entities/accounts.js';
import { Approval, ApprovalVote } from './entities/approvals.js';
import { AuditAlert, AuditCount } from './entities/audit-counts.js';
import { ErasureRequest, Report, Verification } from './entities/audit-jobs.js';
import {
  AuditDetailRow,
  AuditHead,
  AuditLogRow,
  CheckpointRow,
  IntakeRow,
} from './entities/audit.js';
import { Agent, ApiKey, Member } from './entities/callers.js';
import { FlowMark } from './entities/flows.js';
import { ISSUER_ENTITIES } from './entities/issuers.js';
import { LOGIN_ENTITIES } from './entities/logins.js';
import { PolicyVersion } from './entities/policy.js';
import { RateWindow } from './entities/rate-windows.js';
import { Server, ServerLogLine, Tool, ToolChange } from './entities/servers.js';
import { SIEM_ENTITIES } from './entities/siem.js';
import { Installation, Tenant, TenantKey } from './entities/tenant.js';
import { WEBHOOK_ENTITIES } from './entities/webhooks.js';

const entities = [
  ...[Installation, Tenant, TenantKey, Member, Agent, ApiKey, PolicyVersion],
  ...[Server, Tool, ToolChange, ServerLogLine, UpstreamAccount, FlowMark, Approval, ApprovalVote],
  ...ISSUER_ENTITIES,
  ...LOGIN_ENTITIES,
  ...WEBHOOK_ENTITIES,
  ...SIEM_ENTITIES,
  ...[IntakeRow, AuditHead, AuditLogRow, AuditDetailRow, CheckpointRow, AuditCount, AuditAlert],
  ...[Verification, Report, ErasureRequest, RateWindow],
];

class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(property: string, custom: string | undefined): string {
    return custom ?? property.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}

// Sequence numbers and counts stay far below 2^53.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

export const POOL_OPTIONS: pg.PoolConfig = {
  application_name: 'gatehouse',
  connectionTimeoutMillis: 5000,
  keepAlive: true,
  types,
};

export async function openDataSource(url: string, pool: pg.PoolConfig = {}): Promise<DataSource> {
  const source = new DataSource({
    type: 'postgres',
    url,
    driver: pg,
    entities,
    migrations,
    namingStrategy: new SnakeCaseColumns(),
    installExtensions: false,
    extra: { ...POOL_OPTIONS, ...pool },
    // The pool replaces an idle connection that broke; whoever needs one next reports a failure.
    poolErrorHandler: () => undefined,
  });
  try {
    return await source.initialize();
  } catch (error) {
    throw new StartupError(
      `Cannot connect to the database at DATABASE_URL: ${describeError(error)}`,
    );
  }
}
