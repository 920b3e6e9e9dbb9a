export { ServerFailure } from './failure.js';
export type { Dialect, ServerProfile } from './handshake.js';
export { listAll } from './list-all.js';
export {
  errorText,
  InvalidMessage,
  messageOf,
  notificationText,
  readMessage,
  requestText,
  resultText,
  RPC_ERROR,
  type Message,
  type Notification,
  type Request,
  type Response,
  type RpcError,
} from './message.js';
export {
  findHeaderMismatch,
  mirroredArguments,
  mirroredHeaders,
  type Mirrored,
} from './mirrored-headers.js';
export { outlinedMessage, outlineOfMessage, outlineWithinLimit } from './outlined-message.js';
export type { Incoming, Origin } from './peer.js';
export { parseFromServer, readFromServer, unreadable, type Reader } from './read-from-server.js';
export { ServerConnection, type CallOptions, type ConnectionOptions } from './server-connection.js';
export { Standing } from './standing.js';
export {
  differenceBetween,
  outputSchemaAs,
  readToolDefinitions,
  type Comparable,
  type Difference,
  type ToolDefinition,
} from './tool-definition.js';
export type { HttpTarget } from './transports/credentials.js';
export { HttpSseTransport } from './transports/http-sse.js';
export { HttpTransport } from './transports/http.js';
export { readLines } from './transports/lines.js';
export { dropped } from './transports/room.js';
export { readEvents, sseEvent } from './transports/sse.js';
export { StdioTransport } from './transports/stdio.js';
export type { OpenTransport } from './transports/transport.js';
export * from './versions.js';
