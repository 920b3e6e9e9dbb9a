import type { SiemFormat } from '#libs/database';

const PATHS: readonly (readonly [RegExp, SiemFormat])[] = [
  [/\/_bulk\/?$/, 'elastic_bulk'],
  [/\/services\/collector(\/event(\/1\.0)?)?\/?$/, 'splunk_hec'],
  [/\/dataCollectionRules\/[^/]+\/streams\/[^/]+$/i, 'sentinel'],
];

/** The format that a URL's path is known for, if any. */
export function formatOfUrl(url: string): SiemFormat | undefined {
  const { pathname } = new URL(url);
  return PATHS.find(([path]) => path.test(pathname))?.[1];
}
