import { randomBytes } from 'node:crypto';
import type { ConnectorToken } from '#libs/database';

export const mintConnectorToken = (): string => `ghc_${randomBytes(48).toString('base64url')}`;

export const isUnexpired = ({ expiresAt }: Pick<ConnectorToken, 'expiresAt'>): boolean =>
  expiresAt === null || Date.now() < expiresAt.getTime();
