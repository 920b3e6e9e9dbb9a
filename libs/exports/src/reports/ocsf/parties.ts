import { isIP } from 'node:net';
import type { EventView } from '#libs/contracts/events';
import { isObject, type JsonObject } from '#libs/base/json';
import { textOf, textsOf } from './values.js';

/** OCSF's `email_t` takes no other scripts. Such an address is still in `unmapped`. */
const EMAIL = /^[\w!#$%&'*+\-/=?^`{|}~.]+@[a-zA-Z0-9-]+\.[a-zA-Z0-9.-]+$/;

/** Without an actor, a refusal is a stranger's, and all else is Gatehouse's own doing. */
const isOwn = ({ actor, outcome }: EventView): boolean => !textOf(actor) && outcome !== 'refused';

export function actorOf(view: EventView): JsonObject {
  if (isOwn(view)) return { app_name: 'Gatehouse' };
  const uid = textOf(view.actor);
  if (!uid) return { user: { name: 'unknown' } };

  // An event may also describe someone whom it was done to.
  const who = [view.by, view.caller].find((one) => one?.id === uid);
  const [email, session] = [textOf(who?.email), textOf(view.session)];
  const roles = textsOf(who && (who === view.by ? [view.by.role] : view.caller?.roles));
  return {
    user: {
      uid,
      name: textOf(who?.name) ?? email,
      email_addr: email && EMAIL.test(email) ? email : undefined,
      credential_uid: textOf(who?.keyId),
      groups: roles.length > 0 ? roles.map((name) => ({ name, type: 'role' })) : undefined,
    },
    session: session && { uid: session },
    app_name: textOf(view.client?.name),
  };
}

/** The class requires a source, even where an event has none or it was erased. */
export function sourceOf(view: EventView): JsonObject {
  const address = textOf(view.address ?? view.by?.address) ?? textsOf(view.addresses)[0];
  const ip = address?.replace(/^::ffff:(?=\d+\.)|%.*$/g, '');
  if (ip && isIP(ip)) return { ip };
  return { name: isOwn(view) ? 'Gatehouse' : 'unknown' };
}

/** What it was done to: a call's tool, or what the first half of the type names. */
export function resourcesOf(view: EventView): JsonObject[] | undefined {
  const [kind = ''] = view.type.split('.');
  const fields: JsonObject = { ...view };
  const subject = isObject(fields[kind]) ? fields[kind] : {};
  const uid = textOf(subject.id) ?? textOf(fields[`${kind}Id`]);
  const isCalled = ['tool', 'resource', 'prompt'].includes(kind);
  const name = textOf(isCalled ? view.tool : (subject.name ?? subject.email ?? fields[kind]));
  return (uid ?? name) ? [{ type: kind, uid, name }] : undefined;
}
