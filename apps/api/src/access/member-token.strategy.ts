import { Inject, Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { PassportStrategy } from '@nestjs/passport';
import type { Request } from 'express';
import { Strategy, type SecretOrKeyProvider } from 'passport-jwt';
import type { Config } from '#libs/platform/config';
import { Database, Member, TokenCutoff } from '#libs/database';
import {
  acceptedUntil,
  addressOf,
  boundKeyOf,
  bearerToken,
  checkClaims,
  KeyResolver,
  personId,
  TokenRefused,
  TrustedIssuer,
  type Claims,
  type Resolved,
} from '#libs/auth/identity';
import type { JsonObject } from '#libs/base/json';
import type { Logger } from '#libs/platform/log';
import { CONFIG, LOG } from '#libs/nest';
import { TenantLookup } from '../sessions/tenant-lookup.js';
import type { ActorToken } from './actor.js';
import { apiIssuers } from './api-issuers.js';

export const MEMBER_TOKEN = 'member-token';

export interface TokenHolder {
  readonly member: Member;
  readonly token: ActorToken;
}

/** passport-jwt checks the signature, with the key and under the rules that the proxy uses. */
@Injectable()
export class MemberTokenStrategy
  extends PassportStrategy(Strategy, MEMBER_TOKEN)
  implements OnApplicationShutdown
{
  private readonly resolver: KeyResolver;
  private readonly resolved = new WeakMap<Request, Resolved>();

  constructor(
    private readonly database: Database,
    private readonly tenants: TenantLookup,
    @Inject(CONFIG) private readonly config: Config,
    @Inject(LOG) log: Logger,
  ) {
    const secretOrKeyProvider: SecretOrKeyProvider = (request: Request, token: string, done) => {
      // It takes a KeyObject, though its types do not say so, and then allows only that key's kind.
      this.resolve(request, token).then(({ key }) => done(null, key as unknown as Buffer), done);
    };
    super({
      jwtFromRequest: (request: Request) => bearerToken(request.headers.authorization) ?? null,
      secretOrKeyProvider,
      passReqToCallback: true,
      // Times are left to checkClaims.
      ignoreExpiration: true,
      jsonWebTokenOptions: { ignoreNotBefore: true },
    });
    this.resolver = new KeyResolver(config, log);
  }

  async validate(request: Request, payload: JsonObject): Promise<TokenHolder> {
    const row = this.resolved.get(request)?.issuer.row;
    if (!row) throw new TokenRefused('token_issuer_unknown');
    const { tenantId, id: issuerId, revision, issuer } = row;
    const claims = checkClaims(payload, row);
    if (boundKeyOf(claims)) throw new TokenRefused('token_proof_required');
    const email = verifiedEmail(claims);
    if (!email) throw new TokenRefused('token_not_a_member');
    const { member, cutoff } = await this.database.forTenant(tenantId, async ({ manager }) => ({
      member: await manager.findOneBy(Member, { tenantId, email }),
      cutoff: await manager.findOneBy(TokenCutoff, { tenantId, name: email }),
    }));
    const id = member?.id ?? personId(tenantId, issuer, claims.sub);
    const by = { id, email, issuer, subject: claims.sub };
    if (!member) throw new TokenRefused('token_not_a_member', undefined, by);
    if (cutoff && claims.iat * 1000 <= cutoff.issuedUntil.getTime())
      throw new TokenRefused('token_revoked', undefined, by);
    const until = acceptedUntil(claims);
    return { member, token: { issuerId, revision, issuer, subject: claims.sub, until } };
  }

  onApplicationShutdown(): Promise<void> {
    return this.resolver.close();
  }

  private async resolve(request: Request, token: string): Promise<Resolved> {
    const slug = String(request.params.slug);
    const issuers = await this.issuersOf(slug);
    try {
      const resolved = await this.resolver.resolve(token, { slug, issuers: issuers ?? [] });
      this.resolved.set(request, resolved);
      return resolved;
    } catch (error) {
      if (issuers && error instanceof TokenRefused) this.resolver.logMismatch(slug, error);
      throw error;
    }
  }

  private async issuersOf(slug: string): Promise<TrustedIssuer[] | undefined> {
    const tenant = await this.tenants.find(slug);
    if (!tenant) return undefined;
    return (await this.database.forTenant(tenant.id, apiIssuers))
      .filter(({ audience }) => audience === this.config.apiUrl)
      .map((row) => new TrustedIssuer(row, tenant.keyring));
  }
}

function verifiedEmail({ email, email_verified: verified }: Claims): string | undefined {
  return verified === true || verified === 'true' ? addressOf(email) : undefined;
}
