import { program } from './program.js';

try {
  await program.parseAsync();
} catch (error) {
  process.exit(await (await import('./fail.js')).fail(error));
}
