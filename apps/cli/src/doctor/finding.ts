import { ServiceError, type StartupError } from '#libs/platform/config';

export interface Finding {
  readonly check: string;
  readonly status: 'ok' | 'warning' | 'failed';
  readonly message: string;
  readonly fix?: string;
}

export const ok = (check: string, message: string): Finding => ({ check, status: 'ok', message });

export const warning = (check: string, message: string, fix: string): Finding => ({
  check,
  status: 'warning',
  message,
  fix,
});

export const failed = (check: string, message: string, fix: string): Finding => ({
  check,
  status: 'failed',
  message,
  fix,
});

export const notChecked = (check: string, reason: string): Finding =>
  warning(check, `Not checked, as ${reason}.`, 'Mend that, and run this again.');

export const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** What would stop a start, with the remedy that it would give. */
export function fromStartupError(check: string, error: StartupError): Finding {
  if (!(error instanceof ServiceError))
    return failed(check, error.message, 'Correct it: see docs/reference/managed-services.md.');
  const message = error.cause ? `Cannot connect: ${error.problem}` : capitalized(error.problem);
  return failed(check, `${message}.`, error.remedy);
}
