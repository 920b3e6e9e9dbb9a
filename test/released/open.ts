import { readFileSync } from 'node:fs';
import path from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { Gatehouse } from '../../tools/harness/gatehouse.js';
import { Postgres, programPath, sql } from '../../tools/harness/postgres.js';
import { Program, ROOT } from '../../tools/harness/program.js';
import { Tenant } from '../../tools/harness/tenant.js';
import { startEmbeddedDatabase } from '../../dist/libs/database/src/embedded/index.js';
import { Clock, MINUTE, preload } from '../support/clock.js';
import { serveOnLoopback } from '../support/loopback.js';
import { MockServer } from '../support/mock-server.js';
import { unpackFolder } from './archive.js';
import { shopServer } from './shop-server.js';

/** Long enough for logins and linked accounts to need their refresh tokens, and too short for anything to expire. */
const SINCE_PINNING = 11 * MINUTE;

/** Stands in for every provider and receiver that the data names, and keeps what each was sent. */
async function startRecorder({ login, issuers }, name) {
  const requests = [];
  const server = await serveOnLoopback(async (request, response) => {
    const { url, headers } = request;
    requests.push({ url, headers, body: await readText(request) });
    const answer = {
      '/token': { access_token: `a-new-token-from-${name}`, token_type: 'Bearer', expires_in: 600 },
      '/me': login.claims,
      '/keys': issuers.jwks,
    }[url];
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(answer ?? {}));
  });
  return { ...server, requests };
}

/** What a release stored, unpacked for today's code, with a clock and servers as it left them. */
export class PinnedData {
  cleanUps = [];

  constructor(
    readonly version,
    readonly kind,
  ) {}

  file(name) {
    return path.join(ROOT, 'test/released', this.version, name);
  }

  async unpack() {
    const gatehouse = (this.gatehouse = await Gatehouse.prepare());
    unpackFolder(this.file(`${this.kind}.zip.br`), gatehouse.dataDir);
    const pinned = JSON.parse(readFileSync(`${gatehouse.dataDir}/pinned.json`, 'utf8'));
    const clock = new Clock(pinned.time + SINCE_PINNING - Date.now());
    this.cleanUps.push(() => clock.remove());
    Object.assign(this, { pinned, clock });
    if (this.kind === 'postgres') await this.restoreDump();

    this.servers = {
      shop: await MockServer.start(shopServer(pinned.tools)),
      notes: await MockServer.start({ tools: pinned.notesTools }),
    };
    const ports = {};
    for (const [name, port] of Object.entries(pinned.ports)) {
      const server = (this.servers[name] ??= await startRecorder(pinned, name));
      this.cleanUps.push(() => server.stop());
      ports[port] = Number(new URL(server.url).port);
    }
    Object.assign(gatehouse.env, clock.forNode, {
      NODE_OPTIONS: `${clock.forNode.NODE_OPTIONS} ${preload('test/released/redirect-ports.cjs')}`,
      REDIRECTED_PORTS: JSON.stringify(ports),
      // As behind a balancer: stored grants name the public addresses, on which nothing has to listen.
      GATEHOUSE_API_URL: pinned.apiUrl,
      GATEHOUSE_PROXY_URL: pinned.proxyUrl,
      GATEHOUSE_OPERATOR_TOKEN: 'the-operator-of-pinned-data',
    });
  }

  /** As docs/operations/back-up-and-restore.md says. */
  async restoreDump() {
    const postgres = (this.postgres = await Postgres.create());
    this.cleanUps.push(() => postgres.destroy());
    await this.clock.drive(postgres);
    this.gatehouse.env.DATABASE_URL = await postgres.addManagedDatabase();
    await sql(postgres.url(), 'CREATE ROLE gatehouse_app; GRANT gatehouse_app TO owner');
    const flags = ['--exit-on-error', '-d', postgres.url('postgres', 'gatehouse')];
    await new Program(programPath('pg_restore'), [...flags, this.file('postgres.dump')]).succeeds();
  }

  /** As a superuser, while Gatehouse is stopped. */
  async withDatabase(work) {
    if (this.postgres) return work(this.postgres.url('postgres', 'gatehouse'));
    const database = await startEmbeddedDatabase(this.gatehouse.dataDir);
    return work(database.url).finally(() => database.stop());
  }

  tenant(slug) {
    const { apiUrl, proxyUrl } = this.gatehouse;
    const { id, apiKey } = this.pinned.tenants[slug];
    return new Tenant(
      `${apiUrl}/v1/tenants/${slug}`,
      id,
      slug,
      apiKey,
      `${proxyUrl}/t/${slug}/mcp`,
    );
  }

  async destroy() {
    await this.gatehouse?.destroy();
    for (const cleanUp of this.cleanUps.reverse()) await cleanUp();
  }
}
