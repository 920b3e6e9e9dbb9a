import { ApiKey, type TenantTransaction } from '#libs/database';
import { hashApiKey, mintApiKey } from '#libs/auth/identity';
import { endOf } from '../http/fields.js';
import { newRow } from '../store/rows.js';
import type { IssuedKey } from './api-keys.schemas.js';

/** Only the key's hash is stored. */
export async function issueKey(
  tx: TenantTransaction,
  holder: Partial<Pick<ApiKey, 'agentId' | 'memberId'>>,
  lifetime: string | null = null,
): Promise<IssuedKey> {
  const apiKey = mintApiKey(tx.tenantId);
  const expiresAt = lifetime === null ? null : endOf(lifetime);
  const row = { ...newRow(tx), ...holder, lifetime, expiresAt, hash: hashApiKey(apiKey) };
  await tx.manager.insert(ApiKey, row);
  return { keyId: row.id, apiKey };
}
