export interface SealedColumn {
  readonly table: string;
  readonly column: string;
  /** SQL over the row, for the context that its owner gives to `Keyring.encrypt`. */
  readonly context: string;
}

/** All that is stored under a tenant's data key. A test fails if a `sealed_…` column is missing. */
export const SEALED_COLUMNS: readonly SealedColumn[] = [
  { table: 'servers', column: 'sealed_target', context: `'server/' || tenant_id || '/' || id` },
  { table: 'issuers', column: 'sealed_secret', context: `'issuer/' || id` },
  { table: 'webhooks', column: 'sealed_url', context: `'webhook-url/' || id` },
  { table: 'webhooks', column: 'sealed_secret', context: `'webhook-secret/' || id` },
  { table: 'webhooks', column: 'sealed_previous_secret', context: `'webhook-secret/' || id` },
  { table: 'siem_destinations', column: 'sealed_target', context: `'siem/' || id` },
  { table: 'login_providers', column: 'sealed_secret', context: `'login-provider'` },
  { table: 'erasures', column: 'sealed_request', context: `'erasure/' || id` },
  { table: 'logins', column: 'sealed_answer', context: `'login/' || id` },
  { table: 'oauth_records', column: 'sealed_payload', context: `'oauth/' || id` },
  {
    table: 'upstream_accounts',
    column: 'sealed_tokens',
    context: `'upstream-account/' || server_id || '/' || binding || '/' || holder_id`,
  },
];
