const UNKNOWN_CA =
  /^(UNABLE_TO_(GET_ISSUER|VERIFY_LEAF)|.*SELF_SIGNED_CERT|CERT_SIGNATURE_FAILURE)/;

/** The remedy, if a connection to Gatehouse failed as nothing here vouches for its certificate. */
export const caAdvice = (error: unknown): string | undefined =>
  UNKNOWN_CA.test((error as NodeJS.ErrnoException | undefined)?.code ?? '')
    ? "If Gatehouse has a private CA, start this command with NODE_EXTRA_CA_CERTS set to that CA's PEM file"
    : undefined;
