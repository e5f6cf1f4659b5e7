// How the tests of Rust, GoogleTest and Unity are told apart.
import { readFileSync } from 'node:fs';
import { splitLines } from '../../support/text.js';
import type { Driver, DriverFrame } from '../driver.js';
import { outcomeOf, type CodeFunction, type TestRunner } from '../project-code.js';
import { panicIn } from './expected-panic.js';

const RUNNER_FILE =
  /\/(?:unity(?:_\w+)?\.[ch]|doctest\.h|catch(?:_amalgamated)?\.[ch]pp)$|\/(?:googletest|googlemock|gtest|gmock|catch2)\//;
const STARTUP = /^_GLOBAL__|^__static_initialization|^__cxx_global/;
const GOOGLE_TEST = /^\s*(TEST|TEST_F|TEST_P|TYPED_TEST|TYPED_TEST_P)\s*\(\s*(\w+)\s*,\s*(\w+)/;
const ATTRIBUTE_OR_COMMENT = /^\s*(?:#\[|\/\/)/;

const sources = new Map<string, string[]>();

function linesOf(file: string): string[] {
  const lines = sources.get(file) ?? splitLines(readFileSync(file, 'utf8'));
  sources.set(file, lines);
  return lines;
}

/**
 * The line of a Rust function's `fn`. A debugger gives that of its first instruction: a later one if it has no
 * prologue, and an attribute's if a macro has rewritten it.
 */
export function headerLine({ name, file, line }: CodeFunction): number {
  const own = file.endsWith('.rs') && /\w+$/.exec(name)?.[0];
  if (!own) return line;
  const lines = linesOf(file);
  const declaration = new RegExp(String.raw`\bfn\s+(?:r#)?(?:${own}\b|\$)`);
  const declares = (text = ''): boolean => declaration.test(text);
  const below = lines.findIndex(
    (text, at) => at >= line - 1 && (declares(text) || !ATTRIBUTE_OR_COMMENT.test(text)),
  );
  if (declares(lines[below])) return below + 1;
  const above = lines.slice(0, line).findLastIndex(declares);
  const depth = (text = ''): number => text.search(/\S/);
  const hasEnded = lines
    .slice(above, line - 1)
    .some((text) => text.trimEnd().endsWith('}') && depth(text) <= depth(lines[above]));
  return above < 0 || hasEnded ? line : above + 1;
}

/** A Rust function's first line, with the attributes above it. */
function attributesOf({ file, line }: CodeFunction): string {
  const lines = linesOf(file);
  let first = line - 1;
  while (ATTRIBUTE_OR_COMMENT.test(lines[first - 1] ?? '')) first--;
  return lines.slice(first, line).join('\n');
}

function isRustTest(fn: CodeFunction): boolean {
  return fn.file.endsWith('.rs') && /^\s*#\[(?:\w+::)*test\b/m.test(attributesOf(fn));
}

/** One of the tests that `#[rstest]` or `#[test_case]` writes. The harness calls it through a closure. */
function isRustCase({ name, file, line }: CodeFunction, all: CodeFunction[]): boolean {
  return (
    file.endsWith('.rs') &&
    /\w$/.test(name) &&
    /^\s*#\[[\w:]*test/.test(linesOf(file)[line - 1] ?? '') &&
    all.some((each) => each.file === file && each.line === line && each.name.startsWith(`${name}::{`))
  );
}

/** Those that hold for every case, which follow the last `#[case]`. */
function caseAttributesOf({ file, line }: CodeFunction): string {
  const below = linesOf(file).slice(line - 1);
  const all = below.slice(
    0,
    below.findIndex((text) => /\bfn\s/.test(text)),
  );
  return all.slice(all.findLastIndex((text) => /^\s*#\[case\b/.test(text)) + 1).join('\n');
}

function googleTestAt({ file, line }: CodeFunction): RegExpExecArray | null {
  const lines = linesOf(file);
  // The opening brace, or the test's name, may be on a line of its own.
  const first = /^\s*\w+\s*\(/.test(lines[line - 1] ?? '') ? line : line - 1;
  return GOOGLE_TEST.exec(lines.slice(first - 1, first + 1).join(' '));
}

/** A runner's sources are often copied into a project. */
export function isRunnersOwn({ file }: CodeFunction): boolean {
  return RUNNER_FILE.test(file);
}

/** What a compiler, a `derive` or a test's macro wrote, and so has no lines of its own. */
export function isGenerated(fn: CodeFunction, all: CodeFunction[]): boolean {
  if (!fn.file.endsWith('.rs'))
    return STARTUP.test(fn.name) || (!fn.name.endsWith('::TestBody') && googleTestAt(fn) !== null);
  const text = linesOf(fn.file)[fn.line - 1] ?? '';
  if (/\bfn\s/.test(text)) return fn.name.endsWith('}') && isRustTest(fn);
  return /^\s*#!?\[/.test(text) && !isRustCase(fn, all);
}

/** `all` has the runner's own functions too. */
export function findTestRunner(
  own: CodeFunction[],
  all: CodeFunction[],
  driver: Driver,
): TestRunner | undefined {
  if (all.some(({ name }) => name === 'UnityDefaultTestRun')) return unity(driver);
  return [rustTest(own, all), googleTest(own)].find(({ tests }) => tests?.size);
}

function rustTest(functions: CodeFunction[], all: CodeFunction[]): TestRunner {
  const tests = [...functions.entries()].filter(([, fn]) => isRustTest(fn) || isRustCase(fn, all));
  const isOwn = ({ library }: DriverFrame): boolean => !library;
  return {
    name: 'cargo test',
    // As tokio and rayon do with a panic that they have caught.
    hooks: [{ function: 'std::panic::resume_unwind', record: [], read: () => ({ kind: 'checked' }) }],
    failure: () => Promise.resolve({ type: 'panic', message: 'passed on by resume_unwind' }),
    tests: new Map(
      tests.map(([index, fn]) => [
        index,
        {
          name: fn.name.replace(/^\w+::/, ''),
          panic: panicIn(isRustTest(fn) ? attributesOf(fn) : caseAttributesOf(fn)),
        },
      ]),
    ),
    isTestCode: ({ name }) =>
      /::tests?::/.test(name) || tests.some(([, fn]) => `${name}::`.startsWith(`${fn.name}::`)),
    isCaught: (frames) =>
      frames
        .slice(0, frames.findLastIndex(isOwn) + 1)
        .some((frame) => frame.function.endsWith('catch_unwind')),
  };
}

function googleTest(functions: CodeFunction[]): TestRunner {
  const tests: NonNullable<TestRunner['tests']> = new Map();
  for (const [index, fn] of functions.entries()) {
    const [, macro, suite, name] = (fn.name.endsWith('::TestBody') && googleTestAt(fn)) || [];
    const isRepeated = macro !== 'TEST' && macro !== 'TEST_F';
    if (macro) tests.set(index, { name: `${suite}.${name}${isRepeated ? '/' : ''}` });
  }
  return {
    name: 'GoogleTest',
    // The next test's fixture is being made, and its set-up is not the last test's doing.
    hooks: [{ function: 'testing::Test::Test', record: [], read: () => ({ kind: 'ended' }) }],
    tests,
    isTestCode: ({ name }) => /::(?:TestBody|SetUp|TearDown)\b/.test(name),
  };
}

function unity(driver: Driver): TestRunner {
  return {
    name: 'Unity',
    hooks: [
      {
        function: 'UnityDefaultTestRun',
        record: ['FuncName'],
        read([quoted = '']) {
          const test = /"(.*)"/.exec(quoted)?.[1] ?? quoted;
          return { kind: 'started', test, mark: { place: { kind: 'function', name: test }, hit: 1 } };
        },
      },
      {
        function: 'UnityConcludeTest',
        record: ['Unity.CurrentTestFailed', 'Unity.CurrentTestIgnored'],
        read: ([failed, ignored]) => ({ kind: 'ended', outcome: outcomeOf(failed === '1', ignored === '1') }),
      },
      { function: 'UnityFail', record: [], read: () => ({ kind: 'checked' }) },
      { function: 'UnityTestResultsFailBegin', record: [], read: () => ({ kind: 'checked' }) },
    ],
    // Unity prints its message piece by piece, so the assertion's own arguments stand in for it.
    async failure(frames) {
      const assertion = frames[frames.findIndex(({ file = '' }) => !RUNNER_FILE.test(file)) - 1];
      const given = assertion ? await driver.variables(assertion, 'locals') : [];
      const [expected, actual, text] = ['expected', 'actual', 'msg'].map(
        (wanted) => given.find(({ name }) => name === wanted)?.value,
      );
      const message =
        /"(.*)"/.exec(text ?? '')?.[1]?.trim() ?? `${assertion?.function ?? 'an assertion'} failed`;
      return { type: 'test failure', message, expected, actual };
    },
  };
}
