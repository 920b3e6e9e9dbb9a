import { readLimitsMet, type Period } from '#libs/audit';
import type { TenantTransaction } from '#libs/database';
import { limitsIn, limitsOfName, parseToolName } from '#libs/policy';
import { currentPolicy } from '../policy/policy-versions.js';
import type { Overview } from './overview.schemas.js';

export async function limitsMet(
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
