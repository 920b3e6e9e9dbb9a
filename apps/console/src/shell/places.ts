import {
  CheckCircleIcon,
  DependabotIcon,
  GraphIcon,
  IdBadgeIcon,
  KeyIcon,
  LawIcon,
  LinkIcon,
  LogIcon,
  PeopleIcon,
  PlugIcon,
  RocketIcon,
  ServerIcon,
  ToolsIcon,
  WebhookIcon,
  type Icon,
} from '@primer/octicons-react';
import { lazy, type ComponentType } from 'react';
import type { Route } from '#libs/api-client';

export interface Place {
  /** Its page also gets every path below this one. */
  readonly href: string;
  readonly label: string;
  readonly group: 'Watch' | 'Govern' | 'Manage';
  readonly icon: Icon;
  /** A role that may not use this route does not see the place. */
  readonly needs: Route;
  readonly page: ComponentType;
}

/** The parts of the console, in the order of the menu. A visitor starts at the first that is open to them. */
// prettier-ignore
export const PLACES: readonly Place[] = [
  { href: '/overview', label: 'Overview', group: 'Watch', icon: GraphIcon, needs: 'GET /overview', page: lazy(() => import('../pages/overview/index.js')) },
  { href: '/approvals', label: 'Approvals', group: 'Watch', icon: CheckCircleIcon, needs: 'GET /approvals', page: lazy(() => import('../pages/approvals/index.js')) },
  { href: '/audit', label: 'Audit', group: 'Watch', icon: LogIcon, needs: 'GET /audit/events', page: lazy(() => import('../pages/audit/index.js')) },
  { href: '/policy', label: 'Policy', group: 'Govern', icon: LawIcon, needs: 'GET /policy', page: lazy(() => import('../pages/policy/index.js')) },
  { href: '/servers', label: 'Servers', group: 'Govern', icon: ServerIcon, needs: 'GET /servers', page: lazy(() => import('../pages/servers/index.js')) },
  { href: '/connectors', label: 'Connectors', group: 'Govern', icon: PlugIcon, needs: 'GET /connectors', page: lazy(() => import('../pages/connectors/index.js')) },
  { href: '/toolsets', label: 'Toolsets', group: 'Govern', icon: ToolsIcon, needs: 'GET /toolsets', page: lazy(() => import('../pages/toolsets/index.js')) },
  { href: '/agents', label: 'Agents', group: 'Govern', icon: DependabotIcon, needs: 'GET /agents', page: lazy(() => import('../pages/agents/index.js')) },
  { href: '/members', label: 'Members', group: 'Manage', icon: PeopleIcon, needs: 'GET /members', page: lazy(() => import('../pages/members/index.js')) },
  { href: '/identity', label: 'Identity providers', group: 'Manage', icon: IdBadgeIcon, needs: 'GET /issuers', page: lazy(() => import('../pages/identity/index.js')) },
  { href: '/accounts', label: 'Linked accounts', group: 'Manage', icon: LinkIcon, needs: 'GET /accounts', page: lazy(() => import('../pages/accounts/index.js')) },
  { href: '/webhooks', label: 'Webhooks', group: 'Manage', icon: WebhookIcon, needs: 'GET /webhooks', page: lazy(() => import('../pages/webhooks/index.js')) },
  { href: '/keys', label: 'Keys', group: 'Manage', icon: KeyIcon, needs: 'GET /api-keys', page: lazy(() => import('../pages/keys/index.js')) },
  { href: '/start', label: 'Get started', group: 'Manage', icon: RocketIcon, needs: 'POST /servers', page: lazy(() => import('../pages/start/index.js')) },
];
