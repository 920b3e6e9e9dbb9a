export { WIRE_VERSION } from './frames.js';
export { Greeting, GREETING_BYTES, GREETING_HEADER, MAX_ORIGINS } from './greeting.js';
export { Link, type LinkOptions } from './link.js';
export { isResetCode, RESET, StreamReset, type Stream } from './stream.js';
export {
  linkOver,
  REFUSAL_HEADER,
  SOCKET_OPTIONS,
  TOKEN_REVOKED,
  type Backlog,
} from './websocket.js';
