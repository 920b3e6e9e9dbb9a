import { StartupError } from '#libs/platform/config';
import { capitalized, failed, fromStartupError, ok, warning, type Finding } from './finding.js';

export async function checkRedis(url: string | undefined): Promise<Finding[]> {
  if (!url) return [ok('redis', 'Not used, as REDIS_URL is unset. Several proxies would need it.')];
  const { EVICTION_REMEDY, evictionProblem, probeRedis } = await import('#libs/platform/redis');
  try {
    const facts = await probeRedis(url);
    const problem = evictionProblem(facts);
    const answers = ok('redis', `Redis ${facts.version ?? 'of an unknown version'} answers.`);
    if (problem) return [answers, failed('eviction', `${capitalized(problem)}.`, EVICTION_REMEDY)];
    const policy = facts.evictionPolicy;
    if (policy === 'noeviction') return [answers, ok('eviction', 'Redis evicts nothing.')];
    const doubt = policy
      ? `With ${policy}, Redis will evict once it is given a memory limit.`
      : 'Redis does not tell its policy.';
    return [answers, warning('eviction', doubt, EVICTION_REMEDY)];
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    return [fromStartupError('redis', error)];
  }
}
