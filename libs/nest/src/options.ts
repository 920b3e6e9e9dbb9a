import type { NestApplicationOptions } from '@nestjs/common';
import { StartupError } from '#libs/platform/config';
import { describeError, loggableText, type Logger } from '#libs/platform/log';

/** A failed start throws, and the command line prints its message. */
export const nestOptions = (log: Logger): NestApplicationOptions => ({
  abortOnError: false,
  logger: {
    // NestJS narrates its start-up at its default level, which is debugging detail here.
    log: (message: unknown) => log.debug(describeError(message)),
    warn: (message: unknown) => log.warn(loggableText(message)),
    error(message: unknown) {
      if (!(message instanceof StartupError)) log.error(loggableText(message));
    },
  },
});
