import { randomUUID } from 'node:crypto';
import { DemoInMemoryAuthProvider } from '@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js';
import { mcpAuthRouter } from '@modelcontextprotocol/sdk/server/auth/router.js';
import express from 'express';
import { serveOnLoopback } from '../loopback.js';

/** The official SDK's authorization server and demo provider, to which this adds refresh tokens. */
export class SdkProvider extends DemoInMemoryAuthProvider {
  refreshTokens = new Map();
  accessTokens = this.tokens;

  async start() {
    const app = express();
    const { origin, stop } = await serveOnLoopback(app);
    app.use(mcpAuthRouter({ provider: this, issuerUrl: new URL(origin) }));
    return Object.assign(this, { origin, issuer: `${origin}/`, stop });
  }

  get clients() {
    return this.clientsStore.clients;
  }

  async exchangeAuthorizationCode(client, ...rest) {
    const tokens = await super.exchangeAuthorizationCode(client, ...rest);
    const refresh = randomUUID();
    this.refreshTokens.set(refresh, client.client_id);
    return { ...tokens, refresh_token: refresh };
  }

  async exchangeRefreshToken(client, token) {
    if (this.refreshTokens.get(token) !== client.client_id) throw new Error("another client's");
    const access = randomUUID();
    this.tokens.set(access, {});
    return { access_token: access, token_type: 'bearer', expires_in: 3600 };
  }
}
