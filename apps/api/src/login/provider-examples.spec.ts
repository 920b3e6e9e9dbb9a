import { readFileSync } from 'node:fs';
import { SetProvider } from './provider.schemas.js';

const sections = readFileSync('docs/reference/identity-providers.md', 'utf8').split(/^## /m);
const examples = sections.flatMap((section) =>
  [...section.matchAll(/^```json\n([^]*?)^```/gm)].map(([, body]) => [
    section.split('\n')[0],
    body,
  ]),
);

it('has a body for each provider', () => {
  expect(examples.map(([name]) => name)).toEqual([
    'Microsoft Entra ID',
    'Okta',
    'Keycloak',
    'Google',
  ]);
});

it.each(examples)('takes the documented body for %s', (_name, body) => {
  expect(SetProvider.parse(JSON.parse(body))).toMatchObject(JSON.parse(body));
});
