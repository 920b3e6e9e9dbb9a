import { ApiError, type Client } from '#libs/api-client';
import { Failure } from '../terminal/exit.js';
import { readSecret } from '../terminal/prompt.js';
import { apiUrlOrDefault } from './api-url.js';
import { clientFor } from './signed-in.js';

export interface OperatorOptions {
  readonly url?: string;
  readonly tokenStdin?: boolean;
}

/** With the operator's token, if one is given. It is never stored, and no login says where it goes. */
export async function asOperator<T>(
  options: OperatorOptions,
  work: (client: Client) => Promise<T>,
): Promise<T> {
  const apiUrl = apiUrlOrDefault(options.url);
  const token = options.tokenStdin
    ? await readSecret("the operator's token")
    : process.env.GATEHOUSE_OPERATOR_TOKEN?.trim() || undefined;
  return work(clientFor(apiUrl, token)).catch((error: unknown) => {
    if (!(error instanceof ApiError) || error.code !== 'unauthenticated') throw error;
    throw new Failure(
      'credential',
      `${apiUrl} ${token ? 'refused' : 'needs'} the operator's token. Give it in GATEHOUSE_OPERATOR_TOKEN, or with --token-stdin. The API must have been started with the same one.`,
    );
  });
}
