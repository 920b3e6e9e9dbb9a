/** Something that the operator can put right. The command line prints it without a stack. */
export class StartupError extends Error {}

/** A service that cannot be used as it is set up. `gatehouse doctor` shows the two parts apart. */
export class ServiceError extends StartupError {
  constructor(
    summary: string,
    readonly problem: string,
    readonly remedy: string,
    cause?: unknown,
  ) {
    super(`${summary}: ${problem}. ${remedy}`, { cause });
  }
}
