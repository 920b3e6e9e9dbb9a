import { readdirSync, readFileSync } from 'node:fs';

/** Every page of the manual, by its path from the repository's root. */
export const pages = readdirSync('docs', { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`)
  .sort();

/** The contents of a page's code blocks in one language. */
export const blocks = (page, language) =>
  [
    ...readFileSync(page, 'utf8').matchAll(
      new RegExp(`^( *)\`\`\`${language}\n(.*?)^\\1\`\`\``, 'gms'),
    ),
  ].map(([, indent, code]) => code.replaceAll(new RegExp(`^${indent}`, 'gm'), ''));
