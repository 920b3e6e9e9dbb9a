import type { StoredEvent } from '#libs/audit';
import { VERSION } from '#libs/platform/config';
import type { Tenant } from '#libs/database';
import type { JsonObject } from '#libs/base/json';
import { isEventType, wordsOf } from '#libs/contracts/event-types';
import { eventView, type EventView } from '#libs/contracts/events';
import { outcomeOf } from './outcome.js';
import { actorOf, resourcesOf, sourceOf } from './parties.js';
import { textOf, wholeOf } from './values.js';

const OCSF_VERSION = '1.3.0';
const API_ACTIVITY = 6003;
const ACTIVITY_IDS = { Unknown: 0, Create: 1, Read: 2, Update: 3, Delete: 4, Other: 99 } as const;

const IN_RECORD = ['seq', 'id', 'time', 'type', 'actor'];
/** A caller or a tamperer chooses their shape. As text, they cannot clash with the fields of a SIEM's index. */
const FREE_FORM = ['arguments', 'inputResponses', 'client', 'damaged'];

const unmappedOf = (view: EventView): JsonObject =>
  Object.fromEntries(
    Object.entries(view)
      .filter(([field, value]) => !IN_RECORD.includes(field) && value !== null)
      .map(([field, value]) => [field, FREE_FORM.includes(field) ? JSON.stringify(value) : value]),
  );

/** Strict parsers refuse half of a surrogate pair, and with it the whole batch. */
const wellFormed = (_key: string, value: unknown): unknown =>
  typeof value === 'string' ? value.replace(/\p{Cs}/gu, '\uFFFD') : value;

function mapped(view: EventView, time: number, tenant: Pick<Tenant, 'id' | 'slug'>): JsonObject {
  const type = textOf(view.type) ?? 'unknown';
  const activity = isEventType(type) ? wordsOf(type).activity : 'Unknown';
  const [callId, server] = [textOf(view.callId), textOf(view.server)];
  return {
    category_uid: 6,
    category_name: 'Application Activity',
    class_uid: API_ACTIVITY,
    class_name: 'API Activity',
    activity_id: ACTIVITY_IDS[activity],
    activity_name: activity === 'Other' ? type : activity,
    type_uid: API_ACTIVITY * 100 + ACTIVITY_IDS[activity],
    type_name: `API Activity: ${activity}`,
    time,
    timezone_offset: 0,
    message: [type, textOf(view.tool), textOf(view.outcome)].filter(Boolean).join(' '),
    ...outcomeOf(view),
    count: view.outcome === 'refused' ? wholeOf(view.count) : undefined,
    duration: wholeOf(view.durationMs),
    metadata: {
      version: OCSF_VERSION,
      product: { name: 'Gatehouse', vendor_name: 'Gatehouse', version: VERSION },
      uid: textOf(view.id),
      sequence: view.seq,
      tenant_uid: tenant.id,
      log_name: tenant.slug,
      event_code: type,
      correlation_uid: callId,
    },
    api: { operation: type, request: callId && { uid: callId } },
    actor: actorOf(view),
    src_endpoint: sourceOf(view),
    dst_endpoint: server && { name: server },
    resources: resourcesOf({ ...view, type }),
  };
}

/** An event as one line of OCSF. Past `maxBytes`, it keeps only what OCSF has fields for. */
export function ocsfLine(
  event: StoredEvent,
  tenant: Pick<Tenant, 'id' | 'slug'>,
  maxBytes = Infinity,
): string {
  const view = eventView(event);
  const time = [Date.parse(view.time), Number(event.time)].find(Number.isFinite) ?? 0;
  const fields = mapped(view, time, tenant);
  const line = JSON.stringify({ ...fields, unmapped: unmappedOf(view) }, wellFormed);
  if (Buffer.byteLength(line) <= maxBytes) return line;
  const unmapped = { outcome: textOf(view.outcome), hash: view.hash, truncated: true };
  return JSON.stringify({ ...fields, unmapped }, wellFormed);
}
