import { z } from 'zod';

const text = z.string();
const texts = z.array(text);
const number = z.number();
const flag = z.boolean();

/**
 * An event holds a changed resource whole, but its schema names only a few fields. These are the
 * others that a SIEM's rules look at. Each costs a field or two of an index.
 */
export const SETTINGS = {
  agent: z.object({ owner: text, suspended: flag }),
  member: z.object({ groups: texts, loginGroups: texts, managed: flag }),
  server: z.object({
    enabled: flag,
    url: text,
    connector: text,
    headerNames: texts,
    command: text,
    args: texts,
    envNames: texts,
    sampling: flag,
    roots: flag,
    validation: text,
  }),
  issuer: z.object({
    audience: text,
    rolesClaim: text,
    replay: text,
    algorithms: texts,
    keySource: text,
    apiAccess: flag,
  }),
  provider: z.object({
    clientId: text,
    groupsClaim: text,
    defaultRoles: texts,
    trustEmail: flag,
    requireDpop: flag,
  }),
  webhook: z.object({ format: text, events: texts, enabled: flag }),
  siem: z.object({ format: text, description: text, enabled: flag, cursor: number }),
  schedule: z.object({ frequency: text, enabled: flag }),
  before: z.object({ enabled: flag, suspended: flag, url: text, cursor: number }),
};
