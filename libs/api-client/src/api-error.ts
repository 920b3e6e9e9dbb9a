import type { components } from './generated/paths.js';

type Problem = components['schemas']['Problem'];
export type Fault = NonNullable<Problem['errors']>[number];

/** A refusal by the API. The status is 0 if it did not answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: Problem['code'] | 'unreachable' | 'unexpected_answer',
    message: string,
    readonly faults: readonly Fault[] = [],
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  static async of(response: Response): Promise<ApiError> {
    if (!response.headers.get('content-type')?.startsWith('application/problem+json'))
      return ApiError.unexpected(response);
    const { code, detail, errors } = (await response.json()) as Problem;
    return new ApiError(response.status, code, detail, errors);
  }

  static unexpected({ status, url }: Response): ApiError {
    const message = `The answer from ${new URL(url).origin} (HTTP ${status}) is not that of a Gatehouse API.`;
    return new ApiError(status, 'unexpected_answer', message);
  }
}
