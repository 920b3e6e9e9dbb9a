import type { SpawnOptions } from 'node:child_process';
import { chownSync, existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import pg from 'pg';
import { freePort, Program, temporaryFolder } from './program.js';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';
const NOBODY = 65_534;

/** PostgreSQL refuses to run as root. */
export const POSTGRES_USER = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

/** Debian keeps the server's programs off the PATH. */
export function programPath(name: string): string {
  const newest = existsSync(DEBIAN_VERSIONS)
    ? readdirSync(DEBIAN_VERSIONS)
        .sort((a, b) => Number(a) - Number(b))
        .at(-1)
    : undefined;
  return newest ? path.join(DEBIAN_VERSIONS, newest, 'bin', name) : name;
}

/** Runs on a connection of its own. */
export async function sql<Row extends object>(
  url: string,
  text: string,
  values?: unknown[],
): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** A throwaway PostgreSQL on loopback, with default durability. */
export class Postgres {
  private server: Program | undefined;

  private constructor(
    readonly folder: string,
    private readonly port: number,
    private readonly options: SpawnOptions,
  ) {}

  static async create(folder = temporaryFolder()): Promise<Postgres> {
    if (POSTGRES_USER) chownSync(folder, POSTGRES_USER.uid, POSTGRES_USER.gid);
    const postgres = new Postgres(folder, await freePort(), { ...POSTGRES_USER, cwd: folder });
    const flags = [
      '-D',
      folder,
      '-U',
      'postgres',
      '-A',
      'trust',
      '-E',
      'UTF8',
      '--no-locale',
      '--no-sync',
    ];
    await new Program(programPath('initdb'), flags, postgres.options).succeeds();
    await postgres.start();
    return postgres;
  }

  get pid(): number | undefined {
    return this.server?.child.pid;
  }

  url(user = 'postgres', database = 'postgres'): string {
    return `postgresql://${user}@127.0.0.1:${this.port}/${database}`;
  }

  /** Makes a database as a managed service gives it, with an owner that is no superuser, and returns its URL. */
  async addManagedDatabase(): Promise<string> {
    await sql(this.url(), 'CREATE ROLE owner LOGIN CREATEROLE');
    await sql(this.url(), 'CREATE DATABASE gatehouse OWNER owner');
    return this.url('owner', 'gatehouse');
  }

  async start(): Promise<void> {
    const flags = [
      '-D',
      this.folder,
      '-h',
      '127.0.0.1',
      '-p',
      String(this.port),
      '-k',
      this.folder,
    ];
    this.server = await new Program(programPath('postgres'), flags, this.options).ready(
      /ready to accept (read-only )?connections/,
    );
  }

  /** SIGINT ends the open connections; SIGQUIT is a crash. */
  async stop(signal: NodeJS.Signals = 'SIGINT'): Promise<void> {
    await this.server?.stop(signal);
  }

  async destroy(): Promise<void> {
    await this.stop('SIGQUIT');
    rmSync(this.folder, { recursive: true, force: true });
  }
}
