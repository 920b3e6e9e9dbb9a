export { closedOrAbandoned } from './close.js';
export { JobQueue, tenantsOf, type Depth, type JobName, type Jobs } from './job-queue.js';
export { migrateQueues, openBackend, type QueueBackend } from './options.js';
