export { cursorAfter, lagOf, type Lag } from './push/cursor.js';
export { PUSH_LIMITS } from './push/limits.js';
export { formatOfUrl } from './push/protocols/format-of-url.js';
export { PROTOCOLS } from './push/protocols/index.js';
export {
  countRejected,
  dismissRejected,
  forgetRejectedAfter,
  retryRejected,
} from './push/rejected.js';
export { pushNext } from './push/push.js';
export { openSiemEndpoint, sealSiemEndpoint, type SiemEndpoint } from './push/endpoint.js';
export { SCHEDULE_LIMITS } from './schedules/limits.js';
export { periodEndingAt, startOfPeriod } from './schedules/periods.js';
export { runSchedule } from './schedules/run.js';
