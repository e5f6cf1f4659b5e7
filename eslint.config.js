import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** Top to bottom. A folder may import only from the folders below it. */
const layers = [
  'cli',
  'mcp',
  'render',
  'session',
  'history',
  'launch-json',
  'health',
  'parent',
  'worker',
  'languages',
  'containment',
  'dap',
  'protocol',
  'support',
  'platform',
];
const workerSide = ['worker', 'languages'];

function folders(names) {
  return `^(\\.\\./)+(${names.join('|')})/`;
}

/** `except` is what these files may import from the barred folders all the same. */
function importRules(layer, { files = `src/${layer}/**/*.ts`, except } = {}) {
  const index = layers.indexOf(layer);
  const serverSide = index < layers.indexOf('worker');
  const barred = [...layers.slice(0, index), ...(serverSide ? workerSide : [])];
  const patterns = [
    {
      regex: `${except ? `^(?!(\\.\\./)+${except})` : ''}${folders(barred)}`,
      message: `src/${layer} may not import this folder: see docs/architecture.md.`,
    },
  ];
  if (!serverSide) {
    patterns.push({
      regex: '^(zod|winston|@modelcontextprotocol)',
      message: 'The worker stays small: no MCP SDK, zod or winston.',
    });
  }
  if (layer === 'history') {
    patterns.push({
      regex: `${folders(layers.slice(index + 1, layers.indexOf('protocol')))}|^node:(?!path$)`,
      message: 'src/history is pure: it imports only protocol, support and node:path.',
    });
  }
  const dynamic = patterns.map(({ regex, message }) => ({
    selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\u002F')}/]`,
    message,
  }));
  return {
    files: [files],
    rules: {
      'no-restricted-imports': ['error', { patterns }],
      'no-restricted-syntax': ['error', ...dynamic],
    },
  };
}

export default defineConfig(
  {
    ignores: [
      'dist',
      '.tools',
      'tests/fixtures',
      'examples',
      'bench/seeded/programs',
      'bench/overhead/javascript',
    ],
  },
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
  layers.map((layer) => importRules(layer)),
  // `doctor` lists the languages and their self-tests.
  importRules('cli', { files: 'src/cli/doctor.ts', except: 'languages/' }),
  // The registry leads to each language's launch-json.ts, which is built on src/launch-json.
  importRules('launch-json', { except: 'languages/registry\\.js' }),
  importRules('languages', { files: 'src/languages/{registry,*/launch-json}.ts', except: 'launch-json/' }),
  {
    files: ['src/languages/*/launch-json.ts'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: '^\\.(?!\\./\\.\\./(launch-json|protocol|support)/)',
              message: "The server loads this file, so it may not import a debugger's code.",
            },
          ],
        },
      ],
    },
  },
);
