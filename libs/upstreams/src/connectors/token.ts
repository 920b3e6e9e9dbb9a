import { hash, randomBytes } from 'node:crypto';
import type { ConnectorToken } from '#libs/database';

export const mintConnectorToken = (): string => `ghc_${randomBytes(48).toString('base64url')}`;

/** Tokens are random, so a fast hash is enough. */
export const hashConnectorToken = (token: string): Buffer => hash('sha256', token, 'buffer');

export const isUnexpired = ({ expiresAt }: Pick<ConnectorToken, 'expiresAt'>): boolean =>
  expiresAt === null || Date.now() < expiresAt.getTime();
