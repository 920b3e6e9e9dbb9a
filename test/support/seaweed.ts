import { randomBytes } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { freePort, Program, temporaryFolder } from '../../tools/harness/program.js';

/** All that the AWS SDK needs, so that it reads no profile and asks no other host. */
export const awsVariables = (endpoint: string, secret: string): Record<string, string> => ({
  AWS_ENDPOINT_URL: endpoint,
  AWS_ENDPOINT_URL_S3: endpoint,
  AWS_REGION: 'us-east-1',
  AWS_ACCESS_KEY_ID: 'gatehouse',
  AWS_SECRET_ACCESS_KEY: secret,
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_CONFIG_FILE: '/dev/null',
  AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
});

/** A throwaway S3-compatible server on loopback: SeaweedFS, at `WEED` or on the PATH. */
export class Seaweed {
  private constructor(
    private readonly folder: string,
    private readonly server: Program,
    readonly variables: Record<string, string>,
  ) {}

  static async create(): Promise<Seaweed> {
    const folder = temporaryFolder();
    const secretKey = randomBytes(16).toString('hex');
    const credentials = [{ accessKey: 'gatehouse', secretKey }];
    const identities = [{ name: 'gatehouse', credentials, actions: ['Admin'] }];
    writeFileSync(path.join(folder, 's3.json'), JSON.stringify({ identities }));

    const ports = new Set<number>();
    while (ports.size < 8) ports.add(await freePort());
    const [s3, ...others] = ports;
    const flags = [
      `-dir=${folder}`,
      '-ip=127.0.0.1',
      '-ip.bind=127.0.0.1',
      '-master.telemetry=false',
      '-master.peers=none',
      '-master.volumeSizeLimitMB=64',
      '-volume.max=32',
      '-volume.minFreeSpace=0',
      `-filer.localSocket=${folder}/filer.sock`,
      '-s3',
      `-s3.config=${folder}/s3.json`,
      `-s3.localSocket=${folder}/s3.sock`,
      '-s3.port.iceberg=0',
      `-s3.port=${s3}`,
      `-s3.port.grpc=${others.pop()}`,
      ...['master', 'volume', 'filer'].flatMap((part) => [
        `-${part}.port=${others.pop()}`,
        `-${part}.port.grpc=${others.pop()}`,
      ]),
    ];
    const server = new Program(process.env.WEED ?? 'weed', ['server', ...flags], {
      cwd: folder,
      // One volume at a time: a new master waits before it adds a second.
      env: { PATH: process.env.PATH, HOME: folder, WEED_MASTER_VOLUME_GROWTH_COPY_1: '1' },
    });
    await server.ready(/Start Seaweed S3 API Server/).catch((cause: Error) => {
      rmSync(folder, { recursive: true, force: true });
      throw new Error(`Install SeaweedFS, and set WEED to its program. ${cause.message}`);
    });
    return new Seaweed(folder, server, awsVariables(`http://127.0.0.1:${s3}`, secretKey));
  }

  async destroy(): Promise<void> {
    await this.server.stop('SIGKILL');
    // It puts these outside its folder, whatever its flags say.
    const sockets = this.server.output.match(/\/tmp\/seaweedfs-\w+-grpc-\d+\.sock/g) ?? [];
    for (const file of [this.folder, ...sockets]) rmSync(file, { recursive: true, force: true });
  }
}
