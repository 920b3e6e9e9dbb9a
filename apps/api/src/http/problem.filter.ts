import {
  Catch,
  HttpException,
  Inject,
  type ArgumentsHost,
  type ExceptionFilter,
} from '@nestjs/common';
import type { Response } from 'express';
import { DatabaseUnavailable } from '#libs/database';
import { EgressRefused } from '#libs/platform/egress';
import { JsonError } from '#libs/base/json';
import type { Logger } from '#libs/platform/log';
import { ClientRefused, LoginRefused, ProviderDown } from '#libs/auth/logins';
import { ServerFailure } from '#libs/mcp';
import { PolicyError } from '#libs/policy';
import { CommandRefused } from '#libs/mcp/sandbox';
import { StateUnavailable } from '#libs/platform/state';
import { StorageUnavailable } from '#libs/platform/storage';
import { LOG } from '#libs/nest';
import type { AuthenticatedRequest } from '../access/actor.js';
import { RefusalLog } from '../access/refusal-log.js';
import { connectorAdvice } from './allowed-address.js';
import { Problem } from './problem.js';
import { remoteAddressOf } from './remote-address.js';
import { sendProblem } from './send-problem.js';

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(
    @Inject(LOG) private readonly log: Logger,
    protected readonly refusals: RefusalLog,
  ) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const response = host.switchToHttp().getResponse<Response>();
    const request = host.switchToHttp().getRequest<AuthenticatedRequest>();
    const problem = this.explain(error);
    this.record(request, error, problem).catch((err: unknown) =>
      this.log.error({ err }, 'a refusal was not recorded'),
    );
    if (response.headersSent) response.destroy();
    else this.send(problem, response);
  }

  protected send(problem: Problem, response: Response): void {
    sendProblem(problem, response);
  }

  protected async record(
    request: AuthenticatedRequest,
    error: unknown,
    { code, status, message }: Problem,
  ): Promise<void> {
    if (code === 'tenant_suspended')
      return this.refusals.add(String(request.params.slug), {
        type: 'request.refused',
        actor: request.actor?.id ?? null,
        code,
        address: remoteAddressOf(request),
      });
    // A member that got past the guard, and then reached above its role.
    if (status === 403 && request.actor) return this.refusals.forbidden(request, request.actor.id);
    if (!(error instanceof LoginRefused || error instanceof ProviderDown || code === 'csrf_failed'))
      return;
    const cause =
      error instanceof LoginRefused ? error.mismatch : { cause: (error as Error).message };
    const by = error instanceof LoginRefused ? error.by : undefined;
    return this.refusals.add(String(request.params.slug), {
      type: 'auth.failed',
      actor: by?.id ?? null,
      code,
      address: remoteAddressOf(request),
      subject: error instanceof LoginRefused ? error.mismatch?.claim : undefined,
      detail: { reason: message, ...cause, by },
    });
  }

  private explain(error: unknown): Problem {
    if (error instanceof Problem) return error;
    if (error instanceof LoginRefused) return new Problem(error.code, error.message);
    if (error instanceof ClientRefused)
      return new Problem(
        'provider_unavailable',
        `The company's identity provider cannot be used: ${error.message}. An owner must correct them.`,
      );
    if (error instanceof ProviderDown)
      return new Problem(
        'provider_unavailable',
        "The company's identity provider cannot be used just now. Try again shortly; the audit log has the cause.",
      );
    if (error instanceof StateUnavailable)
      return new Problem('state_unavailable', 'Redis is unavailable. Try again shortly.');
    if (error instanceof PolicyError)
      return new Problem('invalid_policy', error.message, error.faults);
    if (error instanceof JsonError)
      return new Problem('invalid_request', `The body cannot be read: ${error.message}.`);
    if (error instanceof ServerFailure) {
      if (error.cause instanceof CommandRefused)
        return new Problem('command_not_allowed', `The command was refused: ${error.message}.`);
      return error.cause instanceof EgressRefused
        ? new Problem(
            'address_not_allowed',
            `${error.message}.${connectorAdvice(error.cause.reason)}`,
          )
        : new Problem(
            'server_unavailable',
            `The server did not work as an MCP server: ${error.message}.`,
          );
    }
    if (error instanceof HttpException && error.getStatus() === 404) {
      return new Problem('not_found', 'There is no such route. See /docs for the list.');
    }
    if (error instanceof URIError || (error instanceof HttpException && error.getStatus() < 500)) {
      return new Problem('invalid_request', error.message);
    }

    this.log.error({ err: error }, 'a request failed');
    if (error instanceof StorageUnavailable)
      return new Problem('storage_unavailable', 'The storage is unavailable. Try again shortly.');
    return error instanceof DatabaseUnavailable
      ? new Problem(
          'database_unavailable',
          `The request failed, as ${error.reason}. Try again shortly.`,
        )
      : new Problem('internal_error', "The request failed. The operator's log has the cause.");
  }
}
