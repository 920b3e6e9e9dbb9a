import type { SiemDestination } from '#libs/database';
import type { Keyring } from '#libs/keyring';

export interface SiemEndpoint {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export const sealSiemEndpoint = (
  keyring: Keyring,
  id: string,
  { url, headers }: SiemEndpoint,
): Pick<SiemDestination, 'origin' | 'sealedTarget'> => ({
  origin: new URL(url).origin,
  sealedTarget: keyring.encrypt(JSON.stringify({ url, headers }), `siem/${id}`),
});

export const openSiemEndpoint = (
  keyring: Keyring,
  { id, sealedTarget }: SiemDestination,
): SiemEndpoint => JSON.parse(keyring.decrypt(sealedTarget, `siem/${id}`)) as SiemEndpoint;
