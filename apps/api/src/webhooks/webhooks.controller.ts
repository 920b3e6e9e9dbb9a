import { Body, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { CurrentActor, type Actor } from '../access/actor.js';
import { ADMINS, ADMINS_AND_AUDITORS, Allow, TenantController } from '../access/allow.js';
import { Answers } from '../http/openapi.js';
import { pageOf, PageQuery, type ById, type Page } from '../http/paging.js';
import {
  AddWebhook,
  DeliveryQuery,
  DeliveryView,
  EditWebhook,
  NewWebhook,
  RotateSecret,
  WebhookView,
} from './webhooks.schemas.js';
import { WebhooksService } from './webhooks.service.js';

@TenantController('Webhooks', 'webhooks')
export class WebhooksController {
  constructor(private readonly webhooks: WebhooksService) {}

  @Post()
  @Allow(ADMINS)
  @Answers(201, NewWebhook, 'Add a webhook, which hears of events from now on')
  add(
    @CurrentActor() actor: Actor,
    @Body({ schema: AddWebhook }) body: AddWebhook,
  ): Promise<NewWebhook> {
    return this.webhooks.add(actor, body);
  }

  @Get()
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(WebhookView), 'List webhooks')
  list(@CurrentActor() actor: Actor, @PageQuery() query: ById): Promise<Page<WebhookView>> {
    return this.webhooks.list(actor, query);
  }

  @Get(':id')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, WebhookView, 'Read a webhook')
  get(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<WebhookView> {
    return this.webhooks.get(actor, id);
  }

  @Patch(':id')
  @Allow(ADMINS)
  @Answers(200, WebhookView, 'Change, disable or enable a webhook')
  edit(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: EditWebhook }) body: EditWebhook,
  ): Promise<WebhookView> {
    return this.webhooks.edit(actor, id, body);
  }

  @Delete(':id')
  @Allow(ADMINS)
  @Answers(204, undefined, 'Remove a webhook and its delivery log')
  remove(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<void> {
    return this.webhooks.remove(actor, id);
  }

  @Post(':id/rotate')
  @Allow(ADMINS)
  @Answers(201, NewWebhook, "Replace a webhook's secret; both sign until the overlap ends")
  rotateSecret(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Body({ schema: RotateSecret }) body: RotateSecret,
  ): Promise<NewWebhook> {
    return this.webhooks.rotateSecret(actor, id, body);
  }

  @Post(':id/test')
  @Allow(ADMINS)
  @Answers(202, DeliveryView, 'Send a test message; the delivery log shows what came of it')
  test(@CurrentActor() actor: Actor, @Param('id') id: string): Promise<DeliveryView> {
    return this.webhooks.test(actor, id);
  }

  @Get(':id/deliveries')
  @Allow(ADMINS_AND_AUDITORS)
  @Answers(200, pageOf(DeliveryView), "List a webhook's deliveries, newest first")
  listDeliveries(
    @CurrentActor() actor: Actor,
    @Param('id') id: string,
    @Query({ schema: DeliveryQuery }) query: DeliveryQuery,
  ): Promise<Page<DeliveryView>> {
    return this.webhooks.deliveries(actor, id, query);
  }
}
