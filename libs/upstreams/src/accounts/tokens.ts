import type { UpstreamAccount } from '#libs/database';
import type { Keyring } from '#libs/keyring';
import type { OauthClient } from './auth.js';

/** What an account has beside the scopes in its server's settings. */
export interface HeldScopes {
  /** What the provider gave by itself, when the settings name no scopes. */
  readonly defaultScopes?: readonly string[];
  /** What the server asked for later, and a person went to grant. */
  readonly addedScopes?: readonly string[];
}

export interface Tokens extends HeldScopes {
  readonly accessToken: string;
  readonly refreshToken?: string;
  /** Shortly before the access token expires, in milliseconds since 1970. */
  readonly renewAt?: number;
  /** The registration of Gatehouse's own that got them. They stay with it when the server has a newer one. */
  readonly client?: OauthClient;
}

export type Place = Pick<UpstreamAccount, 'serverId' | 'binding' | 'holderId'>;

/** Tokens that are moved to another holder's or server's row cannot be read. */
export const placeOf = ({ serverId, binding, holderId }: Place): string =>
  `upstream-account/${serverId}/${binding}/${holderId}`;

export const sealTokens = (keyring: Keyring, place: Place, tokens: Tokens): Buffer =>
  keyring.encrypt(JSON.stringify(tokens), placeOf(place));

export const openTokens = (keyring: Keyring, row: UpstreamAccount): Tokens | undefined =>
  row.sealedTokens
    ? (JSON.parse(keyring.decrypt(row.sealedTokens, placeOf(row))) as Tokens)
    : undefined;

export const isUsable = ({ accessToken, renewAt = Infinity }: Tokens, rejected?: string): boolean =>
  accessToken !== rejected && Date.now() < renewAt;
