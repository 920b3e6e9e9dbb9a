import { ApiError, slashed, type Client, type Item } from '#libs/api-client';
import { Failure } from '../terminal/exit.js';
import type { Format } from '../terminal/output.js';

export type Agent = Item<'GET /agents'>;
export type Member = Item<'GET /members'>;

type Person = Item<'GET /people'>;

export type NameOf = (id: string | null) => string | null;

export const isId = (text: string): boolean =>
  /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);

/** `server/name`, also for the name that MCP clients see, unless that was shortened with a digest. */
export function subjectName(name: string): string {
  if (name.includes('/') || !/__.*-h[\da-f]{10}$/.test(name)) return slashed(name);
  throw new Failure(
    'usage',
    `"${name}" is a shortened name. Write it as server/tool: \`gatehouse servers tools SERVER\` lists them.`,
  );
}

/** Names need not be unique, and a guess could suspend or remove the wrong one. */
export function theOnly<T extends { id: string }>(
  matches: readonly T[],
  kind: string,
  name: string,
): T {
  const [match, ...others] = matches;
  if (!match) throw new Failure('notFound', `There is no ${kind} "${name}".`);
  if (others.length === 0) return match;
  const ids = matches.map(({ id }) => id).join(', ');
  throw new Failure('conflict', `"${name}" is the name of several. Give one of their ids: ${ids}`);
}

async function listed<T>(list: Promise<T[]>): Promise<T[]> {
  return list.catch((error: unknown) => {
    if (!(error instanceof ApiError) || error.code !== 'forbidden') throw error;
    throw new Failure(
      'credential',
      'Your role may not list agents or members, so a name cannot be looked up.',
    );
  });
}

const agentsNamed = async (client: Client, name: string): Promise<Agent[]> =>
  (await listed(client.all('GET /agents'))).filter((agent) => agent.name === name);

const membersNamed = async (client: Client, name: string): Promise<Member[]> =>
  (await listed(client.all('GET /members'))).filter(
    ({ email }) => email.toLowerCase() === name.toLowerCase(),
  );

export async function findAgent(client: Client, name: string): Promise<Agent> {
  if (isId(name)) return client.call('GET /agents/{id}', { id: name });
  return theOnly(await agentsNamed(client, name), 'agent', name);
}

export async function findMember(client: Client, name: string): Promise<Member> {
  if (isId(name)) return client.call('GET /members/{id}', { id: name });
  return theOnly(await membersNamed(client, name), 'member', name);
}

const hasAddress = ({ email }: Person, name: string): boolean =>
  email?.toLowerCase() === name.toLowerCase();

const isVerifiedAs = (person: Person, name: string): boolean =>
  person.emailVerified && hasAddress(person, name);

/** An id is taken as it is, since it may be that of a person with a token, or of a removed agent. */
export async function callerId(client: Client, name: string): Promise<string> {
  if (isId(name)) return name;
  const agents = await agentsNamed(client, name);
  if (agents.length > 0 || !name.includes('@')) return theOnly(agents, 'agent', name).id;
  const people = (await listed(client.all('GET /people'))).filter((one) => isVerifiedAs(one, name));
  return theOnly(people, 'agent, or person with the verified address', name).id;
}

/** Someone's ids in the audit log. A member makes changes under one, and calls tools under another. */
export async function auditIds(client: Client, name: string): Promise<string[]> {
  if (isId(name)) return [name];
  const [agents, members, people] = await Promise.all([
    agentsNamed(client, name),
    membersNamed(client, name),
    listed(client.all('GET /people')),
  ]);
  const [id, ...others] = new Set([
    ...members.flatMap((member) => [member.id, member.personId ?? []].flat()),
    ...people.filter((person) => isVerifiedAs(person, name)).map((person) => person.id),
  ]);
  // People can often choose their own name, or an address that nobody verifies, so these come last.
  const named = id === undefined ? agents : [...agents, { id }];
  const alike = people.filter((person) => hasAddress(person, name) || person.name === name);
  return [theOnly(named.length > 0 ? named : alike, 'agent, member or person', name).id, ...others];
}

/** The id of an agent or a member. */
export async function actorId(client: Client, name: string): Promise<string> {
  if (isId(name)) return name;
  const [agents, members] = await Promise.all([
    agentsNamed(client, name),
    membersNamed(client, name),
  ]);
  return theOnly<Agent | Member>([...agents, ...members], 'agent or member', name).id;
}

/** Gives the name for an agent's or a member's id, or else the id. */
export async function namesOf(client: Client, people: readonly Person[] = []): Promise<NameOf> {
  const [agents, members] = await Promise.all([
    client.all('GET /agents'),
    client.all('GET /members'),
  ]);
  const names = new Map([
    ...agents.map(({ id, name }) => [id, name] as const),
    ...members.map(({ id, email }) => [id, email] as const),
    ...people.map(({ id, name }) => [id, name || id] as const),
  ]);
  return (id) => id && (names.get(id) ?? id);
}

/** The same, where only people need names. */
export const namesFor = async (client: Client, { json }: Format): Promise<NameOf> =>
  json ? (id) => id : namesOf(client);

/** With those who have signed in, whom only the roles that read the audit log may list. */
export const auditNamesFor = async (client: Client, { json }: Format): Promise<NameOf> =>
  json ? (id) => id : namesOf(client, await client.all('GET /people'));
