import { certificateRemedies, remedyFor, ServiceError, type Remedies } from '#libs/platform/config';
import { describeError } from '#libs/platform/log';

const REMEDIES: Remedies = [
  ...certificateRemedies('DATABASE_URL'),
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID/,
    'Use the host name that the certificate has. If its CA signs for this server alone, set sslmode=verify-ca&uselibpqcompat=true with sslrootcert.',
  ],
  [
    /no encryption|SSL off|SSL (connection is )?required|connection is insecure/,
    'Add ?sslmode=verify-full to DATABASE_URL, and sslrootcert if the CA is private. Check that the server admits this address.',
  ],
  [
    /channel binding/,
    'Connect over TLS as a user with a SCRAM password, or remove channel_binding from DATABASE_URL. PgBouncer does not offer it.',
  ],
  [
    /does not support SSL/,
    'Turn TLS on in the server, or set sslmode=disable in DATABASE_URL if the way there is private.',
  ],
  [
    /unsupported startup parameter/,
    'The connection pooler refuses it: remove it from DATABASE_URL, and unset PGOPTIONS.',
  ],
  [/statement pooling/, 'Set pool_mode = transaction in the connection pooler.'],
  [
    /Query read timeout|query_wait_timeout|max_client_conn|max clients|^53300/i,
    'Allow more connections in PostgreSQL and its pooler, and check that the pooler reaches PostgreSQL.',
  ],
  [
    /^28P01|(password|SASL) authentication failed|password must be a|role ".*" does not exist|no such user/,
    'Correct the user and the password in DATABASE_URL. Percent-encode special characters, such as # as %23.',
  ],
  [
    /^3D000|no such database/,
    "Correct the database's name in DATABASE_URL, or create that database.",
  ],
  [/^57P03/, 'Wait until PostgreSQL takes connections, and try again.'],
  [
    /^(28000|42501|55000) /,
    'Check the user and the name in DATABASE_URL, and that the server lets this user connect from this address.',
  ],
];

const OTHERWISE =
  'Start PostgreSQL, and check the host, port, user, password and name in DATABASE_URL.';

export function cannotConnect(error: unknown): never {
  throw new ServiceError(
    'Cannot connect to the database at DATABASE_URL',
    describeError(error),
    remedyFor(error, REMEDIES) ?? OTHERWISE,
    error,
  );
}

const MIGRATION_REMEDIES: Remedies = [
  [
    /^42501 .*\brole\b/,
    'Have an administrator run CREATE ROLE gatehouse_app, and grant that role to the user in DATABASE_URL.',
  ],
  [/^42501/, 'Name the owner of the database in DATABASE_URL.'],
];

export function cannotMigrate(summary: string, error: unknown): never {
  const remedy = remedyFor(error, MIGRATION_REMEDIES) ?? 'Mend that, and try again.';
  throw new ServiceError(summary, describeError(error), remedy, error);
}
