export { RunningTime } from './clock/running-time.js';
export { sealRequest } from './erase-person.js';
export { RETENTION } from './limits.js';
export { applyRetention, tidy } from './tidy.js';
