import { Injectable } from '@nestjs/common';
import { periodUpTo, readAlerts, readRanking, readSeries } from '#libs/audit';
import type { Actor } from '../access/actor.js';
import { TenantStore } from '../store/tenant-store.js';
import { alertView } from './alert-view.js';
import { chainState } from './chain-state.js';
import { limitsMet } from './limits-met.js';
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
