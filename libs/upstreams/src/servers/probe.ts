import type { TokenSource } from '#libs/upstreams/accounts';
import type { Server, ServerSettings } from '#libs/database';
import type { JsonObject } from '#libs/base/json';
import { REDACTED, type Finding } from '#libs/detectors';
import {
  findHeaderFault,
  GATEHOUSE_INFO,
  listAll,
  readToolDefinitions,
  ServerFailure,
  withApps,
  type ServerProfile,
  type ToolDefinition,
} from '#libs/mcp';
import { relayedCapabilities } from './capabilities.js';
import type { Connecting, Dialer } from './dialer.js';
import { findOffers, type Listing, type Offer } from './offers.js';
import { readViews, type OfferedView } from './read-views.js';
import { withLastLines } from './stderr.js';
import type { Target } from './target.js';

export interface StoredProfile extends ServerProfile {
  /** It speaks 2026-07-28 as well as its `dialect`. */
  readonly alsoStateless?: boolean;
  /** Who gets which tools. Absent until a probe has found that out. */
  readonly offers?: readonly Offer[];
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
  readonly views: readonly OfferedView[];
  readonly warnings: readonly string[];
  readonly stderr: readonly string[];
}

interface Visit extends Listing {
  readonly profile: ServerProfile;
  readonly handshakeMs: number;
  readonly faults: readonly string[];
  readonly ofViews?: Awaited<ReturnType<typeof readViews>>;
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
  dialer: Dialer,
  tenantId: string,
  target: Target,
  settings: ServerSettings,
  tokens?: TokenSource,
): Promise<ProbeResult> {
  const stderr: string[] = [];
  const capabilities = withApps(relayedCapabilities(EVERY_CAPABILITY, settings));
  const visitor = { tenantId, clientInfo: GATEHOUSE_INFO, capabilities, tokens };
  const first = await visit(dialer, target, {
    ...visitor,
    // The older handshake comes first: no server is upset by it.
    dialects: ['session', 'stateless', 'http+sse'],
    stderr: (line) => stderr.push(line) > KEPT_STDERR_LINES && stderr.shift(),
    readsViews: true,
  }).catch((error: unknown) => {
    throw error instanceof ServerFailure ? withLastLines(error, stderr) : error;
  });
  const { profile, handshakeMs, faults, ofViews } = first;
  const visitAgain = (
    how: Pick<Connecting, 'dialects'> & Partial<Connecting>,
  ): Promise<Visit | undefined> =>
    visit(dialer, target, { ...visitor, ...how }).catch(() => undefined);

  const stateless =
    profile.dialect === 'session'
      ? // Some older servers never answer what they do not know.
        await visitAgain({ dialects: ['stateless'], handshakeTimeoutMs: 1000 + 2 * handshakeMs })
      : undefined;
  let hasFailed = false;
  const { tools, offers } = await findOffers(first, stateless, async (capabilities) => {
    if (!profile.capabilities.tools) return [];
    const again = await visitAgain({ dialects: [profile.dialect], capabilities });
    hasFailed ||= !again;
    return (again ?? first).tools;
  });
  const warnings = [
    ...faults.map((fault) => `a tool was left out: ${fault}`),
    ...tools.flatMap(headerWarnings),
    ...tools
      .filter(({ text }) => text.includes(REDACTED))
      .map(({ name }) => `a stored credential was removed from the definition of ${name}`),
    ...(ofViews?.warnings ?? []),
  ];
  return {
    profile: {
      ...profile,
      capabilities: { tasks: stateless?.profile.capabilities.tasks, ...profile.capabilities },
      alsoStateless: stateless !== undefined,
      offers: hasFailed ? undefined : offers,
    },
    tools,
    views: ofViews?.views ?? [],
    warnings: warnings.slice(0, MAX_WARNINGS),
    stderr,
  };
}

function headerWarnings({ name, text }: ToolDefinition): string[] {
  const fault = findHeaderFault((JSON.parse(text) as JsonObject).inputSchema);
  return fault ? [`${name} is left out on protocol 2026-07-28, as ${fault}`] : [];
}

/** On a connection of its own, since a process keeps to the era and the client that it first met. */
async function visit(
  dialer: Dialer,
  target: Target,
  { readsViews, ...connecting }: Connecting & { readonly readsViews?: boolean },
): Promise<Visit> {
  const { capabilities } = connecting;
  const connection = dialer.connect(target, connecting);
  try {
    const started = performance.now();
    const profile = await connection.connect();
    const handshakeMs = performance.now() - started;
    const options = { timeoutMs: LISTING_TIMEOUT_MS, clientDescription: { capabilities } };
    const listed = profile.capabilities.tools
      ? await listAll(connection, 'tools/list', 'tools', options)
      : [];
    const era = profile.dialect === 'stateless' ? 'stateless' : 'session';
    const { tools, faults } = readToolDefinitions(listed);
    const ofViews = readsViews ? await readViews(connection, tools, options) : undefined;
    return { tools, faults, ofViews, profile, handshakeMs, era, capabilities };
  } finally {
    await connection.close();
  }
}
