import type { Body } from '#libs/api-client';

export interface TlsValues {
  ca: string;
  cert: string;
  key: string;
  removeCa: boolean;
  removeCert: boolean;
}

export const NO_TLS: TlsValues = { ca: '', cert: '', key: '', removeCa: false, removeCert: false };

const given = (text: string, removed: boolean): string | null | undefined =>
  removed ? null : text.trim() || undefined;

/** An empty field keeps what is stored. */
export function tlsOf(values: TlsValues): Body<'POST /servers'>['tls'] {
  const tls = {
    ca: given(values.ca, values.removeCa),
    cert: given(values.cert, values.removeCert),
    key: given(values.key, values.removeCert),
  };
  return Object.values(tls).some((field) => field !== undefined) ? tls : undefined;
}
