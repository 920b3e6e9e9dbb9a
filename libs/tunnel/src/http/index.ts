export { offerOf, requestOver } from './request.js';
export { certificateCache, serveHttp, type HttpService } from './serve.js';
