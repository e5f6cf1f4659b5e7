import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** Top to bottom. A folder may import only from the folders below it. */
const layers = [
  'cli',
  'mcp',
  'render',
  'session',
  'health',
  'parent',
  'worker',
  'languages',
  'adapters',
  'containment',
  'dap',
  'protocol',
  'support',
];
const workerSide = ['worker', 'languages', 'adapters'];

function importRules(layer, index) {
  const serverSide = index < layers.indexOf('worker');
  // Only `doctor` reaches into languages from the server's process; all else crosses IPC.
  const acrossIpc = layer === 'cli' ? ['worker'] : workerSide;
  const barred = [...layers.slice(0, index), ...(serverSide ? acrossIpc : [])];
  const patterns = [
    {
      regex: `^(\\.\\./)+(${barred.join('|')})/`,
      message: `src/${layer} may not import this folder: see docs/architecture.md.`,
    },
  ];
  if (!serverSide) {
    patterns.push({
      regex: '^(zod|winston|@modelcontextprotocol)',
      message: 'The worker stays small: no MCP SDK, zod or winston.',
    });
  }
  const dynamic = patterns.map(({ regex, message }) => ({
    selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\u002F')}/]`,
    message,
  }));
  return {
    files: [`src/${layer}/**/*.ts`],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': ['error', ...dynamic],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', '.tools', 'tests/fixtures', 'examples', 'bench/seeded/programs'] },
  js.configs.recommended,
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': [
        'error',
        { ignoreArrowShorthand: true, ignoreVoidReturningFunctions: true },
      ],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['tests/**/*.ts'],
    extends: [tseslint.configs.recommended],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/no-floating-promises': 'error' },
  },
  { files: ['{scripts,bench}/**/*.ts', '*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['**/*.ts'],
    rules: {
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  layers.map(importRules),
);
