import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { isLoopback, type Config } from '#libs/platform/config';
import type { Issuer } from '#libs/database';
import { Egress, EgressRefused } from '#libs/platform/egress';
import {
  discover,
  fetchKeySet,
  ProviderFailure,
  readKeySet,
  TOKEN_LIMITS,
} from '#libs/auth/identity';
import { clip } from '#libs/base/json';
import { CONFIG } from '#libs/nest';
import { invalidField, Problem } from '../http/problem.js';
import { isWebUrl, EditIssuer } from './issuers.schemas.js';

export interface KeySource {
  readonly columns: Pick<Issuer, 'discoveryUrl' | 'jwksUrl' | 'jwks'>;
  readonly secret?: string;
  readonly warnings: string[];
}

type Keys = ReturnType<typeof readKeySet>;

const NOWHERE = { discoveryUrl: null, jwksUrl: null, jwks: null };
const NO_USABLE_KEY = 'has no public signing key for the allowed algorithms';
const PRIVATE_MEMBERS = ['d', 'p', 'q', 'dp', 'dq', 'qi', 'k'];

const canVerify = (keys: Keys, algorithms: readonly string[]): boolean =>
  keys.some((key) => key.algorithms.some((name) => algorithms.includes(name)));

export const namesKeys = ({ secret, jwks, discoveryUrl }: EditIssuer): boolean =>
  (secret ?? jwks ?? discoveryUrl) !== undefined;

/** Tries an issuer's keys before it is saved, so that a mistake shows then and not at a login. */
@Injectable()
export class KeySources implements OnApplicationShutdown {
  private readonly egress: Egress;

  constructor(@Inject(CONFIG) config: Config) {
    this.egress = new Egress(config);
  }

  async check(issuer: string, body: EditIssuer, algorithms: string[]): Promise<KeySource> {
    const { secret, jwks, discoveryUrl } = body;
    if ([secret, jwks, discoveryUrl].filter((given) => given !== undefined).length > 1)
      throw new Problem('invalid_request', 'Give only one of secret, jwks and discoveryUrl.');
    if (secret !== undefined) {
      const weak = 'The secret has fewer than 32 characters, so it may be guessed from a token.';
      return { columns: NOWHERE, secret, warnings: secret.length < 32 ? [weak] : [] };
    }
    if (typeof jwks === 'object') return inline(jwks.keys, algorithms);
    if (!jwks && !discoveryUrl && !isWebUrl(issuer))
      throw invalidField('issuer', 'must be a URL, unless secret, jwks or discoveryUrl is given');

    try {
      return await this.published(issuer, jwks, discoveryUrl, algorithms);
    } catch (error) {
      if (!(error instanceof ProviderFailure)) throw error;
      throw error.cause instanceof EgressRefused
        ? new Problem('address_not_allowed', `${error.cause.message}.`)
        : new Problem('issuer_unavailable', `The issuer's keys were not found. ${error.message}.`);
    }
  }

  onApplicationShutdown(): Promise<void> {
    return this.egress.close();
  }

  private async published(
    issuer: string,
    url: string | undefined,
    givenDiscoveryUrl: string | undefined,
    algorithms: string[],
  ): Promise<KeySource> {
    const found = url
      ? { jwksUrl: url, discoveryUrl: null, issuer }
      : await discover(this.egress, issuer, givenDiscoveryUrl);
    const { jwksUrl, discoveryUrl } = found;
    if (!canVerify(await fetchKeySet(this.egress, jwksUrl), algorithms))
      throw new ProviderFailure(jwksUrl, `it ${NO_USABLE_KEY}`);

    const warnings: string[] = [];
    if (found.issuer !== issuer) {
      const named = typeof found.issuer === 'string' ? clip(found.issuer) : 'no issuer';
      warnings.push(`Discovery names ${named}. This entry accepts only tokens from ${issuer}.`);
    }
    const addresses = [jwksUrl, discoveryUrl ?? jwksUrl].map((address) => new URL(address));
    if (addresses.some(({ protocol, hostname }) => protocol === 'http:' && !isLoopback(hostname)))
      warnings.push('The keys come over plain HTTP, so anyone on the path can replace them.');
    return { columns: { ...NOWHERE, jwksUrl, discoveryUrl }, warnings };
  }
}

function inline(keys: Record<string, unknown>[], algorithms: string[]): KeySource {
  // A key set is stored in the clear, and shown.
  if (keys.some((key) => PRIVATE_MEMBERS.some((name) => name in key)))
    throw invalidField('jwks', 'must hold public keys only');
  const jwks = JSON.stringify({ keys });
  if (Buffer.byteLength(jwks) > TOKEN_LIMITS.documentBytes)
    throw invalidField('jwks', `must be at most ${TOKEN_LIMITS.documentBytes} bytes`);
  if (!canVerify(readKeySet({ keys }), algorithms)) throw invalidField('jwks', NO_USABLE_KEY);
  return { columns: { ...NOWHERE, jwks }, warnings: [] };
}
