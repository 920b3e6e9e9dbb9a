import { Delete, Get, Param, Query } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, type Page } from '../http/paging.js';
import { AccountsQuery, AccountView } from './accounts.schemas.js';
import { AccountsService } from './accounts.service.js';

@TenantController('Linked accounts', 'accounts')
export class AccountsController {
  constructor(private readonly accounts: AccountsService) {}

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(AccountView), 'List the accounts that people have linked at servers')
  list(
    @CurrentActor() actor: Actor,
    @Query({ schema: AccountsQuery }) query: AccountsQuery,
  ): Promise<Page<AccountView>> {
    return this.accounts.list(actor, query);
  }

  @Delete(':id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Unlink an account, and ask its provider to revoke its tokens')
  remove(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.accounts.remove(actor, id);
  }
}
