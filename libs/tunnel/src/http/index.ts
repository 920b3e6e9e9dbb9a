export { offerOf, requestOver } from './request.js';
export { serveHttp, type HttpService } from './serve.js';
