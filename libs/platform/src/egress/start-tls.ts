import type { SecureContextOptions } from 'node:tls';
import { buildConnector } from 'undici';
import { CONNECT_TIMEOUT_MS } from './connect.js';

/** Starts TLS on `httpSocket`, which is already connected to the host, directly or through a proxy. */
export type StartTls = buildConnector.connector;

/** Each keeps its own TLS sessions, so none is resumed under other certificates. */
export const tlsStarter = (certificates: SecureContextOptions = {}): StartTls =>
  buildConnector({ ...certificates, timeout: CONNECT_TIMEOUT_MS, rejectUnauthorized: true });
