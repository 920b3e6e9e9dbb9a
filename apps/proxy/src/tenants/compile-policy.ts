import { isObject } from '#libs/base/json';
import { Policy, policySchema } from '#libs/policy';
import { mapInSlices } from '../threads/slices.js';

/** As `Policy.fromJson`, but a rule at a time: the largest policies take seconds. */
export async function compilePolicy(json: string): Promise<Policy> {
  const written: unknown = JSON.parse(json);
  const sections = Object.entries(isObject(written) ? written : {});
  const document = policySchema.parse(
    Object.fromEntries(sections.filter(([, section]) => !Array.isArray(section))),
  );
  for (const [name, rules] of sections) {
    if (!Array.isArray(rules)) continue;
    const compiled = await mapInSlices(rules, (rule) =>
      Object.values(policySchema.parse({ [name]: [rule] })),
    );
    Object.assign(document, { [name]: compiled.flat(2) });
  }
  return new Policy(document);
}
