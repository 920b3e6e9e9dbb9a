import { program } from './program.js';

// Node reads it at each handshake, and would then verify no certificate of any library, thread or child.
if (process.env.NODE_TLS_REJECT_UNAUTHORIZED === '0') {
  delete process.env.NODE_TLS_REJECT_UNAUTHORIZED;
  process.emitWarning(
    'NODE_TLS_REJECT_UNAUTHORIZED=0 is ignored: Gatehouse always verifies certificates. Put a private CA in NODE_EXTRA_CA_CERTS.',
  );
}

try {
  await program.parseAsync();
} catch (error) {
  process.exit(await (await import('./fail.js')).fail(error));
}
