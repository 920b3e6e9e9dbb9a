import path from 'node:path';
import { defineConfig } from 'vite';

const root = path.join(import.meta.dirname, '../..');

export default defineConfig({
  resolve: {
    alias: [{ find: /^#libs\/([^/]+)(.*)$/, replacement: `${root}/libs/$1/src$2/index.ts` }],
  },
  // The API replaces it in each answer.
  html: { cspNonce: 'CSP_NONCE' },
  build: {
    outDir: `${root}/dist/apps/console`,
    emptyOutDir: true,
    // For older browsers, light-dark() would be rewritten in a way that ignores the chosen theme.
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
    // The content security policy allows no data: URL.
    assetsInlineLimit: 0,
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 800,
    // The libraries mark their modules "use client", which means nothing without a React server.
    rolldownOptions: {
      onLog: (level, log, next) => log.code === 'MODULE_LEVEL_DIRECTIVE' || next(level, log),
    },
  },
});
