import { isObject, RawObject } from '#libs/base/json';
import { errorText, readMessage, RPC_ERROR, type Message } from '#libs/mcp';

/** A message with the text that it came in, which is what gets passed on. */
export type Relayed<Kind extends Message = Message> = Kind & { readonly text: string };

export function parseMessage(text: string): Relayed {
  return { ...readMessage(text, JSON.parse(text)), text };
}

/** The same for two spellings of one id, and different for integers that round alike. */
export function idKey(id: string): string {
  return /^-?\d+$/.test(id) ? id : JSON.stringify(JSON.parse(id));
}

/** The id of valid JSON that is no valid message, if its sender can be waiting on one. */
export function idOfInvalidRequest(json: string): string | undefined {
  const raw = RawObject.of(json);
  const id = raw.get('id');
  return raw.get('method') !== undefined && /^["\d-]/.test(id ?? '') ? id : undefined;
}

/** Only messages of 2026-07-28 and later name their version. */
export function statelessVersion(message: Message): string | undefined {
  const meta = message.kind === 'response' ? undefined : message.params._meta;
  const version = isObject(meta) ? meta['io.modelcontextprotocol/protocolVersion'] : undefined;
  return typeof version === 'string' ? version : undefined;
}

export function failureText(id: string, cause: string): string {
  return errorText(id, { code: RPC_ERROR.internal, message: `gatehouse connect: ${cause}` });
}
