import { Injectable } from '@nestjs/common';
import { Accounts } from '#libs/upstreams/accounts';
import { UpstreamAccount } from '#libs/database';
import type { Actor } from '../access/actor.js';
import { toPage, type Page } from '../http/paging.js';
import { rowById } from '../store/rows.js';
import { TenantStore } from '../store/tenant-store.js';
import type { AccountsQuery, AccountView } from './accounts.schemas.js';
import { linkedAccounts, unlinkWhere } from './accounts.repository.js';

@Injectable()
export class AccountsService {
  constructor(
    private readonly store: TenantStore,
    private readonly accounts: Accounts,
  ) {}

  async list(actor: Actor, query: AccountsQuery): Promise<Page<AccountView>> {
    const rows = await this.store.read(actor, (tx) => linkedAccounts(tx, query, query.limit + 1));
    return toPage(rows, query, ({ id }) => id);
  }

  async remove(actor: Actor, id: string): Promise<void> {
    const removed = await this.store.change(actor, async (tx) => {
      await rowById(tx, UpstreamAccount, id, 'linked account');
      return unlinkWhere(tx, [{ id }], 'an admin removed it');
    });
    void this.accounts.revoke(removed);
  }
}
