// Stand-ins for built-ins that cost too much on the path of a call.
export { Abort, untilAborted, type Signal } from './abort.js';
export { extend } from './extend.js';
export { InFlightMap } from './in-flight-map.js';
