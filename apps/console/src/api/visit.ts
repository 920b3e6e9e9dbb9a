import { createContext, use } from 'react';
import { Client, ROLES_OF, type Answer, type Route } from '#libs/api-client';

export type Visitor = NonNullable<Answer<'GET /visit'>['visitor']>;

export interface Visit extends Visitor {
  readonly client: Client;
  /** The sign-in is over, and the page waits for another. Each request would be recorded as a failed one. */
  readonly ended: boolean;
  /** Whether the visitor's role may use a route. The API decides again; this only hides what would be refused. */
  readonly may: (route: Route) => boolean;
}

export const clientOf = (slug?: string, headers?: Record<string, string>): Client =>
  new Client({ apiUrl: location.origin, slug, headers });

export function visitOf(visitor: Visitor, ended: boolean): Visit {
  const { tenant, member, csrfToken } = visitor;
  return {
    ...visitor,
    ended,
    client: clientOf(tenant.slug, { 'x-csrf-token': csrfToken }),
    may: (route) => member !== null && (ROLES_OF[route]?.includes(member.role) ?? false),
  };
}

export const VisitContext = createContext<Visit | undefined>(undefined);

export function useVisit(): Visit {
  const visit = use(VisitContext);
  if (!visit) throw new Error('This page needs a visitor who has signed in.');
  return visit;
}
