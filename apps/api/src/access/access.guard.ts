import { Inject, Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import type { Config } from '#libs/platform/config';
import type { Member } from '#libs/database';
import { bearerToken, looksLikeToken, TokenRefused } from '#libs/auth/identity';
import { CONFIG } from '#libs/nest';
import { found, Problem } from '../http/problem.js';
import { remoteAddressOf } from '../http/remote-address.js';
import { requireCsrfToken } from '../sessions/csrf.js';
import { TenantLookup } from '../sessions/tenant-lookup.js';
import type { Actor, AuthenticatedRequest } from './actor.js';
import { ACCESS, type Access } from './allow.js';
import { KeyHolders } from './key-holders.js';
import { MemberTokenGuard } from './member-token.guard.js';
import { requireOperator } from './operator-token.js';
import { RefusalLog } from './refusal-log.js';
import { ONLY_READS, refuseIfSuspended } from './suspension.js';
import { CookieAuthenticator } from './cookie-authenticator.js';

interface Holder {
  /** The member's or the agent's. */
  readonly id: string | null;
  readonly credential: Pick<Actor, 'keyId' | 'token' | 'loginId'>;
  /** Null for an agent's key, and for a person who is no member. */
  readonly member: Member | null;
}

const isRead = ({ method }: AuthenticatedRequest): boolean => method === 'GET' || method === 'HEAD';

/** Stands before every route. One that declares no access is open to nobody. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly refusals: RefusalLog,
    private readonly keys: KeyHolders,
    private readonly tokens: MemberTokenGuard,
    private readonly tenants: TenantLookup,
    private readonly cookies: CookieAuthenticator,
    @Inject(CONFIG) private readonly config: Config,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const access = this.reflector.get<Access | undefined>(ACCESS, context.getHandler()) ?? [];
    if (access === 'public') return true;

    const request = context.switchToHttp().getRequest<AuthenticatedRequest>();
    if (access === 'operator') {
      requireOperator(request, this.config, 'This route');
      return true;
    }

    const slug = String(request.params.slug);
    const address = remoteAddressOf(request);
    const holder = await this.holderOf(context, request, slug);
    if (!holder || holder instanceof TokenRefused) {
      await this.refusals.add(slug, {
        type: 'auth.failed',
        actor: holder?.by?.id ?? null,
        code: holder?.code ?? 'unauthenticated',
        address,
        detail: { ...holder?.mismatch, by: holder?.by },
      });
      throw new Problem(
        'unauthenticated',
        holder
          ? `Gatehouse refused this request: ${holder.message}.`
          : "Send a member's valid API key or token as Authorization: Bearer.",
      );
    }

    const { id, member, credential } = holder;
    if (!member || !access.includes(member.role)) {
      await this.refusals.forbidden(request, id);
      const cause = member
        ? `This needs one of these roles: ${access.join(', ')}.`
        : credential.loginId
          ? 'You are signed in, but not as a member.'
          : "An agent's key only calls tools.";
      throw new Problem('forbidden', cause);
    }
    request.actor = {
      tenantId: member.tenantId,
      slug,
      id: member.id,
      email: member.email,
      role: member.role,
      ...credential,
      address,
    };
    if (!isRead(request) && !this.reflector.get<boolean>(ONLY_READS, context.getHandler()))
      refuseIfSuspended(found(await this.tenants.find(slug), 'tenant'));
    return true;
  }

  /** A key never waits on the company's provider, so an owner can mend one that is broken. */
  private holderOf(
    context: ExecutionContext,
    request: AuthenticatedRequest,
    slug: string,
  ): Promise<Holder | TokenRefused | undefined> {
    const { authorization, cookie } = request.headers;
    if (authorization === undefined && cookie) return this.cookieHolder(request, slug);
    const text = bearerToken(authorization) ?? '';
    return looksLikeToken(text) ? this.tokenHolder(context) : this.keyHolder(text, slug);
  }

  private async cookieHolder(
    request: AuthenticatedRequest,
    slug: string,
  ): Promise<Holder | undefined> {
    const tenant = await this.tenants.find(slug);
    const visitor = tenant && (await this.cookies.of(tenant, request));
    if (visitor && !isRead(request)) requireCsrfToken(visitor, request.headers['x-csrf-token']);
    return visitor;
  }

  private async tokenHolder(context: ExecutionContext): Promise<Holder | TokenRefused> {
    const holder = await this.tokens.holderOf(context);
    if (holder instanceof TokenRefused) return holder;
    return { id: holder.member.id, member: holder.member, credential: { token: holder.token } };
  }

  private async keyHolder(text: string, slug: string): Promise<Holder | undefined> {
    const holder = await this.keys.ofText(text);
    if (!holder) return undefined;
    const { tenant, key, member } = holder;
    if (tenant.slug !== slug) throw new Problem('not_found', 'There is no such tenant.');
    return { id: key.memberId ?? key.agentId, member, credential: { keyId: key.id } };
  }
}
