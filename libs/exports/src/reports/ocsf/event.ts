import type { StoredEvent } from '#libs/audit';
import { VERSION } from '#libs/platform/config';
import type { Tenant } from '#libs/database';
import type { JsonObject } from '#libs/base/json';
import { isEventType, wordsOf } from '#libs/contracts/event-types';
import { eventView, type EventView } from '#libs/contracts/events';
import { outcomeOf } from './outcome.js';
import { actorOf, resourcesOf, sourceOf } from './parties.js';
import { truncated, unmappedOf } from './unmapped.js';
import { bytesOf, textOf, wellFormed, wholeOf } from './values.js';

const OCSF_VERSION = '1.3.0';
const API_ACTIVITY = 6003;
const ACTIVITY_IDS = { Unknown: 0, Create: 1, Read: 2, Update: 3, Delete: 4, Other: 99 } as const;

type Source = Pick<Tenant, 'id' | 'slug'>;

/** A damaged record may have any time, and a SIEM takes only those with a year of four digits. */
const isUsable = (time: number): boolean => time >= 0 && time < Date.UTC(10_000);

function mapped(view: EventView, stored: StoredEvent, tenant: Source): JsonObject {
  const time = [Date.parse(view.time), Number(stored.time)].find(isUsable) ?? 0;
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

/** An event in OCSF. Past `maxBytes`, its detail is truncated. */
export function ocsfEvent(event: StoredEvent, tenant: Source, maxBytes = Infinity): JsonObject {
  const view = eventView(event);
  const fields = wellFormed(mapped(view, event, tenant));
  const unmapped = wellFormed(unmappedOf(view));
  const whole = { ...fields, unmapped };
  if (maxBytes === Infinity || bytesOf(whole) <= maxBytes) return whole;
  const room = maxBytes - bytesOf({ ...fields, unmapped: {} });
  return { ...fields, unmapped: wellFormed(truncated(unmapped, room)) };
}

export const ocsfLine = (event: StoredEvent, tenant: Source): string =>
  JSON.stringify(ocsfEvent(event, tenant));

/**
 * What stands in for an event that a SIEM refused. It has nothing that a caller wrote, and a uid of
 * its own, so that the event is not dropped as a repeat when it arrives after all.
 */
export function ocsfStub(event: StoredEvent, tenant: Source): JsonObject {
  const { seq, id, time, type, actor, outcome, hash, callId, code, alert } = eventView(event);
  const view = { seq, id: `${id}-stub`, time, type, actor, outcome, hash, callId, code, alert };
  const unmapped = { outcome: textOf(outcome), hash, stub: true };
  return wellFormed({ ...mapped(view, event, tenant), unmapped });
}
