import type { TokenSource } from '#libs/upstreams/accounts';
import type { Server, ServerSettings } from '#libs/database';
import { REDACTED, type Finding } from '#libs/detectors';
import {
  GATEHOUSE_INFO,
  listAll,
  readToolDefinitions,
  ServerFailure,
  type ServerProfile,
  type ToolDefinition,
} from '#libs/mcp';
import { relayedCapabilities } from './capabilities.js';
import type { Connecting, Connector } from './connector.js';
import type { Target } from './target.js';

export interface StoredProfile extends ServerProfile {
  /** It speaks 2026-07-28 as well as its `dialect`. */
  readonly alsoStateless?: boolean;
  /** Assumed, since nobody could ask the server yet. */
  readonly provisional?: boolean;
  /** How many times its instructions have changed. */
  readonly textChanges?: number;
  /** Instructions that no client gets until an admin accepts them. */
  readonly waiting?: {
    readonly text: string;
    readonly digest: string;
    readonly findings: Finding[];
    readonly noticedAt: string;
  };
}

export interface ProbeResult {
  readonly profile: StoredProfile;
  readonly tools: readonly ToolDefinition[];
  readonly warnings: readonly string[];
  readonly stderr: readonly string[];
}

const LISTING_TIMEOUT_MS = 30_000;
const MAX_WARNINGS = 20;
const KEPT_STDERR_LINES = 100;
/** Servers add tools for what a client can do, so the probe claims all that could be relayed. */
const EVERY_CAPABILITY = {
  elicitation: { form: {}, url: {} },
  sampling: { tools: {} },
  roots: { listChanged: true },
};

export function storedProfile({ profile }: Pick<Server, 'profile'>): StoredProfile {
  return { dialect: 'session', ...(JSON.parse(profile) as Omit<StoredProfile, 'dialect'>) };
}

/** Asks a server what it is and which tools it has. Throws a `ServerFailure`. */
export async function probeServer(
  connector: Connector,
  tenantId: string,
  target: Target,
  settings: ServerSettings,
  tokens?: TokenSource,
): Promise<ProbeResult> {
  const stderr: string[] = [];
  const capabilities = relayedCapabilities(EVERY_CAPABILITY, settings);
  const visitor = { tenantId, clientInfo: GATEHOUSE_INFO, capabilities, tokens };
  const connection = connector.connect(target, {
    ...visitor,
    // The older handshake comes first: no server is upset by it.
    dialects: ['session', 'stateless', 'http+sse'],
    stderr: (line) => stderr.push(line) > KEPT_STDERR_LINES && stderr.shift(),
  });
  try {
    const started = performance.now();
    const profile = await connection.connect();
    const handshakeMs = performance.now() - started;
    const options = { timeoutMs: LISTING_TIMEOUT_MS, introduction: { capabilities } };
    const listed = profile.capabilities.tools
      ? await listAll(connection, 'tools/list', 'tools', options)
      : [];
    await connection.close();

    const { tools, faults } = readToolDefinitions(listed);
    const warnings = [
      ...faults.map((fault) => `a tool was left out: ${fault}`),
      ...tools
        .filter(({ text }) => text.includes(REDACTED))
        .map(({ name }) => `a stored credential was removed from the definition of ${name}`),
    ];
    const alsoStateless =
      profile.dialect === 'session' &&
      (await speaksStateless(connector, target, visitor, handshakeMs));
    return {
      profile: { ...profile, alsoStateless },
      tools,
      warnings: warnings.slice(0, MAX_WARNINGS),
      stderr,
    };
  } catch (error) {
    await connection.close();
    if (!(error instanceof ServerFailure) || stderr.length === 0) throw error;
    throw new ServerFailure(
      error.kind,
      `${error.message}; its stderr ended with: ${stderr.slice(-20).join(' | ')}`,
      error.facts,
    );
  }
}

/** On a connection of its own, since a process keeps to the era that it was first spoken to in. */
async function speaksStateless(
  connector: Connector,
  target: Target,
  visitor: Omit<Connecting, 'dialects'>,
  handshakeMs: number,
): Promise<boolean> {
  // Some older servers never answer what they do not know.
  const connection = connector.connect(target, {
    ...visitor,
    dialects: ['stateless'],
    handshakeTimeoutMs: 1000 + 2 * handshakeMs,
  });
  return connection
    .connect()
    .then(
      () => true,
      () => false,
    )
    .finally(() => connection.close());
}
