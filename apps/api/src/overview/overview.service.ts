import { Injectable } from '@nestjs/common';
import { Not } from 'typeorm';
import {
  lastCheckpoint,
  periodUpTo,
  readAlerts,
  readLimitsMet,
  readRanking,
  readSeries,
  searchEvents,
  type Period,
} from '#libs/audit';
import { Verification, type TenantTransaction } from '#libs/database';
import { limitsIn, limitsOfName, parseToolName } from '#libs/policy';
import { eventView } from '#libs/contracts/events';
import type { Actor } from '../access/actor.js';
import { verificationView } from '../audit/audit.schemas.js';
import { currentPolicy } from '../policy/policy-versions.js';
import { TenantStore } from '../store/tenant-store.js';
import { alertView } from './alert-view.js';
import type { Overview, OverviewQuery } from './overview.schemas.js';

const RANKED = 8;
const ALERTS = 10;

@Injectable()
export class OverviewService {
  constructor(private readonly store: TenantStore) {}

  read(actor: Actor, query: OverviewQuery): Promise<Overview> {
    const period = periodUpTo(query.period, new Date());
    return this.store.read(actor, async (tx) => {
      const series = await readSeries(tx, period);
      const tools = await readRanking(tx, period, 'tool', RANKED);
      const codes = await readRanking(tx, period, 'code', RANKED);
      const alerts = await readAlerts(tx, period, ALERTS);
      const total = (field: keyof Overview['totals']): number =>
        series.reduce((sum, bucket) => sum + bucket[field], 0);
      return {
        from: period.from.toISOString(),
        to: period.to.toISOString(),
        bucketSeconds: period.bucketSeconds,
        totals: { allowed: total('allowed'), refused: total('refused'), held: total('held') },
        series,
        tools: tools.map(({ name, ...counts }) => ({ tool: name, ...counts })),
        refusals: codes.map(({ name, refused }) => ({ code: name, count: refused })),
        limits: await limitsMet(tx, period, RANKED),
        alerts: alerts.flatMap((event) => alertView(event) ?? []),
        chain: await chainState(tx),
      };
    });
  }
}

async function limitsMet(
  tx: TenantTransaction,
  period: Period,
  most: number,
): Promise<Overview['limits']> {
  const met = await readLimitsMet(tx, period, most);
  if (met.length === 0) return [];
  const policy = limitsIn((await currentPolicy(tx)).document);
  return met.map((limit) => {
    const tool = parseToolName(limit.tool ?? '');
    const inForce = tool ? limitsOfName(policy, tool) : [];
    return { ...limit, canRaise: inForce.some(({ rate }) => rate.text === limit.rate) };
  });
}

async function chainState(tx: TenantTransaction): Promise<Overview['chain']> {
  const [last] = (await searchEvents(tx, {}, { limit: 1, order: 'desc' })).map(eventView);
  const checkpoint = await lastCheckpoint(tx);
  // A run that is under way must not hide that the one before it found a break.
  const verification = await tx.manager.findOne(Verification, {
    where: { tenantId: tx.tenantId, status: Not('running' as const) },
    order: { runningMs: 'DESC', id: 'DESC' },
  });
  return {
    records: last?.seq ?? 0,
    lastEventAt: last?.time ? last.time : null,
    lastCheckpoint: checkpoint?.time ? { seq: checkpoint.seq, time: checkpoint.time } : null,
    lastVerification: verification && verificationView(verification),
  };
}
