import { Any } from 'typeorm';
import { Member, type TenantTransaction } from '#libs/database';

/** PostgreSQL takes only so many parameters in one statement. */
const ROWS_PER_STATEMENT = 1000;

export function* batchesOf<T>(rows: readonly T[]): Generator<T[]> {
  for (let at = 0; at < rows.length; at += ROWS_PER_STATEMENT)
    yield rows.slice(at, at + ROWS_PER_STATEMENT);
}

const KEYS = ['personId', 'scimUserId', 'email'] as const;
type Key = (typeof KEYS)[number];

/** The members that a change of groups may touch, so that thousands take no more queries than one. */
export class MemberRoster {
  private readonly members = new Map<string, Member>();
  private readonly ids = new Map<string, Set<string>>();

  static async load(
    { manager, tenantId }: TenantTransaction,
    wanted: Record<Key, readonly string[]>,
  ): Promise<MemberRoster> {
    const roster = new MemberRoster();
    for (const key of KEYS.filter((key) => wanted[key].length > 0))
      for (const member of await manager.findBy(Member, { tenantId, [key]: Any(wanted[key]) }))
        roster.put(member);
    return roster;
  }

  with(key: Key, value: string | null | undefined): Member[] {
    const ids = value ? [...(this.ids.get(`${key} ${value}`) ?? [])] : [];
    return ids.flatMap((id) => this.members.get(id) ?? []).filter((one) => one[key] === value);
  }

  /** An address that a member gives up stays taken, since one statement cannot hand it to another. */
  isFree(email: string): boolean {
    return ![...(this.ids.get(`email ${email}`) ?? [])].some((id) => this.members.has(id));
  }

  put(member: Member): void {
    this.members.set(member.id, member);
    for (const name of KEYS.flatMap((key) => (member[key] ? `${key} ${member[key]}` : [])))
      this.ids.set(name, (this.ids.get(name) ?? new Set<string>()).add(member.id));
  }

  delete({ id }: Member): void {
    this.members.delete(id);
  }
}
