import { defineConfig } from 'oxlint';
import { restrictImports, serverImportRules } from './apps/tools/build/import-rules.ts';

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import', 'react'],
  categories: { correctness: 'error' },
  ignorePatterns: ['dist'],
  rules: {
    'typescript/no-explicit-any': 'error',
    'typescript/no-floating-promises': 'error',
    'typescript/no-misused-promises': 'error',
    'typescript/no-non-null-assertion': 'error',
    'typescript/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    'import/no-cycle': ['error', { ignoreTypes: true }],
    'react/rules-of-hooks': 'error',
    eqeqeq: 'error',
    'no-control-regex': 'off',
  },
  overrides: [
    {
      files: ['machines/**'],
      rules: {
        'no-restricted-imports': [
          'error',
          {
            patterns: [
              {
                group: ['**', '!xstate', '!xstate/guards', '!zod', '!./*', '!./*/*', '!../*.ts', '!../*/*.ts'],
                message: 'The charts import only xstate and zod.',
              },
            ],
          },
        ],
        'no-restricted-globals': [
          'error',
          'Date',
          'process',
          'setTimeout',
          'setInterval',
          'crypto',
          'performance',
          'fetch',
        ],
        'no-restricted-properties': ['error', { object: 'Math', property: 'random' }],
      },
    },
    restrictImports('apps/protocol/**', ['../**', '#shared/**'], 'The protocol imports only the charts.'),
    restrictImports(
      'apps/shared/**',
      [
        '**/server/**',
        '**/host/**',
        '**/cli/**',
        '**/web/**',
        '**/helper/**',
        '**/demo/**',
        '**/test/**',
        '**/fixtures/**',
      ],
      'The shared code imports only the charts and the protocol.',
    ),
    ...serverImportRules,
    restrictImports(
      'apps/host/**',
      ['#machines/**', '../../**', '../server/**', '../cli/**', '../web/**', '../helper/**'],
      'The Session Host imports only the protocol and the shared code.',
    ),
    restrictImports(
      'apps/{helper,installer}/**',
      ['#machines/**', '../**'],
      'The helper and the installer import only the protocol and the shared code.',
    ),
    restrictImports(
      'apps/cli/**',
      [
        '#machines/**',
        '**/machines/**',
        '**/server/**',
        '**/host/**',
        '**/web/**',
        '**/helper/**',
        '!../server/entry.ts',
        '!../../server/entry.ts',
        '**/test/**',
        '**/fixtures/**',
      ],
      "The CLI imports only the protocol, the shared code and the server's entry.",
    ),
    restrictImports(
      'apps/web/**',
      [
        'node:*',
        '**/server/**',
        '**/host/**',
        '**/cli/**',
        '**/helper/**',
        '**/test/**',
        '**/fixtures/**',
        '#shared/node/**',
      ],
      'The web app imports only the charts, the protocol and the shared code.',
    ),
    {
      files: ['test/**'],
      rules: { 'typescript/no-non-null-assertion': 'off', 'no-empty-pattern': 'off', 'react/rules-of-hooks': 'off' },
    },
  ],
});
