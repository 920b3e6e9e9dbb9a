import { useLocation } from 'wouter';
// The router's own hook decodes the text once before it is parsed, which spoils a % in a value.
import { useSearch } from 'wouter/use-browser-location';

type Values = Readonly<Record<string, string | readonly string[] | undefined>>;

/** Empty values are left out. A list repeats its name, since a role or a tool may hold any separator. */
function hrefOf(path: string, values: Values, from = ''): string {
  const query = new URLSearchParams(from);
  for (const [name, value = ''] of Object.entries(values)) {
    query.delete(name);
    for (const one of [value].flat()) if (one) query.append(name, one);
  }
  return query.size > 0 ? `${path}?${query.toString()}` : path;
}

export const eventsHref = (filters: Values): string => hrefOf('/audit', filters);

export const explainHref = (question: Values): string => hrefOf('/policy/explain', question);

export const agentHref = (id: string): string => `/agents/${encodeURIComponent(id)}`;
export const serverHref = (name: string): string => `/servers/${encodeURIComponent(name)}`;
export const connectorHref = (name: string): string => `/connectors/${encodeURIComponent(name)}`;
export const callHref = (callId: string): string => `/audit/calls/${encodeURIComponent(callId)}`;

export const sessionHref = (id: string): string => `/audit/sessions/${encodeURIComponent(id)}`;

/** The address's query, and a way to change some of it without adding to the browser's history. */
export function useAddress(): [URLSearchParams, (changes: Values) => void] {
  const [path, navigate] = useLocation();
  return [
    new URLSearchParams(useSearch()),
    (changes) => navigate(hrefOf(path, changes, location.search), { replace: true }),
  ];
}
