export { ApiMetrics } from './api.js';
export { serveMetrics } from './port.js';
export { ProxyMetrics } from './proxy.js';
export { WorkerMetrics } from './worker.js';
export { offerMonitor, remoteMonitor } from './threads.js';
