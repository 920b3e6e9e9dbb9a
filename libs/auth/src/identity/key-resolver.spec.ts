import { KeyResolver } from './key-resolver.js';
import { TokenRefused } from './token-refused.js';

it("logs a token's issuer or audience that does not match, and nothing of a proof", async () => {
  const logged = [];
  const resolver = new KeyResolver({ egressAllow: [] }, { warn: ({ code }) => logged.push(code) });
  for (const code of ['token_issuer_unknown', 'token_audience_mismatch', 'token_proof_invalid'])
    resolver.logMismatch('acme', new TokenRefused(code, { expected: ['a'], received: 'b' }));
  await resolver.close();
  expect(logged).toEqual(['token_issuer_unknown', 'token_audience_mismatch']);
});
