import { useMemo, useSyncExternalStore } from 'react';
import type { Answer } from '#libs/api-client';
import { plainLines } from '#libs/base/text';
import { useVisit } from '../../api/visit.js';

export type Policy = Answer<'GET /policy'>;

export interface Draft {
  readonly text: string;
  /** The version that it started from. */
  readonly base: number;
}

interface Drafting {
  readonly draft: Draft | undefined;
  /** The draft's text, or else that of the policy in force. */
  readonly text: string;
  readonly write: (text: string, base?: number) => void;
  readonly discard: () => void;
}

/** In front of the browser's storage, which may be full or switched off. */
const drafts = new Map<string, Draft | undefined>();
const listeners = new Set<() => void>();

function subscribe(notify: () => void): () => void {
  listeners.add(notify);
  return () => listeners.delete(notify);
}

function restore(key: string): Draft | undefined {
  try {
    const { text, base } = JSON.parse(sessionStorage.getItem(key) ?? '{}') as Partial<Draft>;
    return typeof text === 'string' && typeof base === 'number' ? { text, base } : undefined;
  } catch {
    return undefined;
  }
}

function read(key: string): Draft | undefined {
  if (!drafts.has(key)) drafts.set(key, restore(key));
  return drafts.get(key);
}

function keep(key: string, draft?: Draft): void {
  drafts.set(key, draft);
  for (const notify of listeners) notify();
  try {
    sessionStorage.removeItem(key);
    if (draft) sessionStorage.setItem(key, JSON.stringify(draft));
  } catch {
    // It then lasts until the page is reloaded.
  }
}

/** What a member has typed and not saved. It lasts as long as the browser's tab. */
export function useDraft(inForce: Policy): Drafting {
  const { tenant, member, may } = useVisit();
  const key = `gatehouse.policy-draft.${tenant.slug}.${member?.id}`;
  const kept = useSyncExternalStore(subscribe, () => read(key));
  const source = useMemo(() => plainLines(inForce.source), [inForce.source]);
  const draft = may('PUT /policy') && kept?.text !== source ? kept : undefined;
  return {
    draft,
    text: draft?.text ?? source,
    write: (text, base = draft?.base ?? inForce.version) =>
      keep(key, text === source ? undefined : { text, base }),
    discard: () => keep(key),
  };
}
