import { hash, randomBytes } from 'node:crypto';
import { parse as uuidBytes } from 'uuid';
import type { ApiKey } from '#libs/database';

const PREFIX = 'ghk_';
const API_KEY = /^ghk_[\w-]{64}$/;

/** The tenant's id, then 256 random bits. So a key is looked up within its own tenant's rows. */
export function mintApiKey(tenantId: string): string {
  return PREFIX + Buffer.concat([uuidBytes(tenantId), randomBytes(32)]).toString('base64url');
}

export function tenantOfApiKey(key: string): string | undefined {
  if (!API_KEY.test(key)) return undefined;
  const hex = Buffer.from(key.slice(PREFIX.length), 'base64url').toString('hex', 0, 16);
  return hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

/** Keys are random, so a fast hash is enough. */
export function hashApiKey(key: string): Buffer {
  return hash('sha256', key, 'buffer');
}

export const isUsable = ({
  revokedAt,
  expiresAt,
}: Pick<ApiKey, 'revokedAt' | 'expiresAt'>): boolean =>
  revokedAt === null && (expiresAt === null || Date.now() < expiresAt.getTime());

export function bearerToken(authorization: string | undefined): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization ?? '')?.[1];
}
