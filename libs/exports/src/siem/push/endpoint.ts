import type { SiemDestination } from '#libs/database';
import type { Keyring } from '#libs/keyring';

/** A client that gets its tokens with the client credentials grant. */
export interface SiemOauth {
  readonly tokenUrl: string;
  readonly clientId: string;
  readonly clientSecret: string;
}

export interface SiemEndpoint {
  readonly url: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly oauth?: SiemOauth;
}

export const sealSiemEndpoint = (
  keyring: Keyring,
  id: string,
  { url, headers, oauth }: SiemEndpoint,
): Pick<SiemDestination, 'origin' | 'sealedTarget'> => ({
  origin: new URL(url).origin,
  sealedTarget: keyring.encrypt(JSON.stringify({ url, headers, oauth }), `siem/${id}`),
});

export const openSiemEndpoint = (
  keyring: Keyring,
  { id, sealedTarget }: SiemDestination,
): SiemEndpoint => JSON.parse(keyring.decrypt(sealedTarget, `siem/${id}`)) as SiemEndpoint;
