export * from './job-queue.js';
export { migrateQueues, openBackend, type QueueBackend } from './options.js';
