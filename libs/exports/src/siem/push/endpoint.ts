import type { SiemDestination } from '#libs/database';
import type { Keyring } from '#libs/keyring';

export interface Target {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
}

export const sealTarget = (
  keyring: Keyring,
  id: string,
  { url, headers }: Target,
): Pick<SiemDestination, 'origin' | 'sealedTarget'> => ({
  origin: new URL(url).origin,
  sealedTarget: keyring.encrypt(JSON.stringify({ url, headers }), `siem/${id}`),
});

export const openTarget = (keyring: Keyring, { id, sealedTarget }: SiemDestination): Target =>
  JSON.parse(keyring.decrypt(sealedTarget, `siem/${id}`)) as Target;
