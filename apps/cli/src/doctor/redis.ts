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
    return [
      answers,
      facts.evictionPolicy
        ? ok('eviction', 'Redis evicts nothing.')
        : warning('eviction', 'Redis does not tell its policy.', EVICTION_REMEDY),
    ];
  } catch (error) {
    if (!(error instanceof StartupError)) throw error;
    return [fromStartupError('redis', error)];
  }
}
