import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import reactHooks from 'eslint-plugin-react-hooks';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { PURE_LIBS } from './.dependency-cruiser.js';

const tests = ['test/**', '**/*.spec.ts'];

export default defineConfig(
  { ignores: ['dist', 'coverage', '.gatehouse', 'libs/api-client/src/generated'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    ignores: tests,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: {
      parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname },
    },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-non-null-assertion': 'error',
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: PURE_LIBS.map((lib) => `libs/${lib}/**/*.ts`),
    ignores: tests,
    rules: {
      'no-restricted-globals': [
        'error',
        {
          globals: ['fetch', 'process', 'console', 'WebSocket'].map((name) => ({
            name,
            message: 'This lib does no I/O.',
          })),
          checkGlobalObject: true,
        },
      ],
    },
  },
  {
    files: ['apps/console/src/**'],
    languageOptions: { globals: globals.browser },
    plugins: { 'react-hooks': reactHooks },
    rules: {
      'react-hooks/rules-of-hooks': 'error',
      'react-hooks/exhaustive-deps': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: ':matches(Identifier, JSXIdentifier)[name=/(inner|outer|Adjacent)HTML$/i]',
          message: 'Text from outside stays text, so the console writes no markup.',
        },
      ],
    },
  },
  {
    files: tests,
    extends: [tseslint.configs.recommended],
    languageOptions: { globals: globals.jest },
  },
);
