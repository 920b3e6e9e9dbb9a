import type { Answer, Item } from '#libs/api-client';

export type Agent = Item<'GET /agents'>;
export type NewAgent = Answer<'POST /agents'>;
