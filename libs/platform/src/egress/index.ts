export {
  Egress,
  EgressRefused,
  literalRefusal,
  VIA,
  type Outbound,
  type Inbound,
} from './egress.js';
export { fetchJson, fetchThrough } from './fetch.js';
