import type { Addresses } from '#libs/auth/logins';

export const accountsPageOf = ({ home }: Addresses): string => `${home}/my-accounts`;

/** It holds no secret: the page asks who is signed in. Without a holder, it is for whoever opens it. */
export const linkOf = (addresses: Addresses, server: string, holderId?: string): string =>
  `${accountsPageOf(addresses)}/link/${server}${holderId ? `?for=${holderId}` : ''}`;

/** Each server has its own, so that one provider's code cannot be taken for another's. */
export const redirectUriOf = (addresses: Addresses, server: string): string =>
  `${accountsPageOf(addresses)}/callback/${server}`;
