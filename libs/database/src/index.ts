export { binaryArray } from './binary-array.js';
export { TenantDataSource, type PostgresOptions } from './data-source.js';
export { Database, DISK_PROBE, type TenantTransaction } from './database.js';
export * from './entities/index.js';
export { DatabaseUnavailable, DISK_FULL, isUniqueViolation } from './errors.js';
export { lockFreeNames, lockName, lockTenant, raiseVersion, readVersion } from './locks.js';
export { installationAt, migrate, MIGRATION_NAMES, schemaDrift } from './migrate.js';
export * from './queries/installation.js';
export * from './queries/tenants.js';
