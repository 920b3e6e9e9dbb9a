import { freePort, Program } from './program.js';

/** A throwaway Redis on loopback. It saves nothing, so a restart empties it. */
export class RedisServer {
  private server: Program | undefined;

  private constructor(
    private readonly port: number,
    private readonly settings: readonly string[],
  ) {}

  static async create(...settings: string[]): Promise<RedisServer> {
    const redis = new RedisServer(await freePort(), settings);
    await redis.start();
    return redis;
  }

  get pid(): number | undefined {
    return this.server?.child.pid;
  }

  get url(): string {
    return `redis://127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    const flags = [
      '--bind',
      '127.0.0.1',
      '--port',
      String(this.port),
      '--save',
      '',
      ...this.settings,
    ];
    this.server = await new Program('redis-server', flags).ready(/Ready to accept connections/);
  }

  async stop(signal?: NodeJS.Signals): Promise<void> {
    await this.server?.stop(signal);
  }
}
