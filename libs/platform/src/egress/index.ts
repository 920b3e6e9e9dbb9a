export {
  Egress,
  EgressRefused,
  literalRefusal,
  VIA,
  type Outbound,
  type Inbound,
} from './egress.js';
export { fetchJson } from './fetch-json.js';
export { fetchThrough } from './fetch.js';
