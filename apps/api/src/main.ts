import 'reflect-metadata';
import type { IncomingMessage, Server } from 'node:http';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { LIMITS, listen, type Config } from '#libs/platform/config';
import { Database } from '#libs/database';
import { Connections, connectionsThatFit } from '#libs/platform/inbound';
import { nestOptions } from '#libs/nest';
import { createLogger } from '#libs/platform/log';
import { loadMetrics, monitorOf, type MonitoredApp } from '#libs/platform/telemetry';
import { AppModule } from './app.module.js';
import { admitRequest } from './http/admit-request.js';
import { serveConsole } from './http/console.js';
import { serveOpenApi } from './http/openapi.js';
import { noteRemoteAddress } from './http/remote-address.js';
import { OauthServers } from './oauth/oauth-servers.js';

const DRAIN_MS = 5000;

export async function startApi(config: Config): Promise<MonitoredApp> {
  const log = createLogger('api', config.logLevel);
  const app = await NestFactory.create<NestExpressApplication>(AppModule.forRoot(config, log), {
    ...nestOptions(log),
    // Bodies are read by BodyReader, once the caller is known.
    bodyParser: false,
  });
  app.disable('x-powered-by').disable('etag').use(admitRequest(config));
  app.use(app.get(OauthServers).middleware);
  app.use(serveConsole());
  serveOpenApi(app);
  await app.init();
  const server: Server = app.getHttpServer();
  const limit = Math.min(LIMITS.apiConnections, await connectionsThatFit());
  const connections = new Connections(server, limit);
  // Signing in needs no credential, so here a whole request is what earns a connection its place.
  server.prependListener('request', (request: IncomingMessage) =>
    request.once('end', () => connections.trust(request)),
  );
  server.prependListener('request', (request: IncomingMessage) =>
    noteRemoteAddress(request, config),
  );
  const database = app.get(Database);
  const measuring = await loadMetrics(config);
  const monitor = measuring && monitorOf(new measuring.ApiMetrics(server), { database });
  await listen(server, config.host, config.apiPort, 'GATEHOUSE_API_PORT');

  return {
    monitor,
    async stop() {
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      const idle = setInterval(() => server.closeIdleConnections(), 50);
      await app.close();
      clearTimeout(deadline);
      clearInterval(idle);
    },
  };
}
