// What is rewritten in every file, a library's too: its includes, and the method in which PHPUnit runs a test.
import type { Text } from './text.js';

const INCLUDE = /^T_(INCLUDE|REQUIRE)(_ONCE)?$/;
/** After these, a keyword is a name. */
const BEFORE_NAME = /^(&|T_(FUNCTION|CONST|CASE|DOUBLE_COLON|OBJECT_OPERATOR|NULLSAFE_OBJECT_OPERATOR|AS))$/;
const TEST_CASE = /[\\/]Framework[\\/]TestCase\.php$/;
const TESTS = '\\Breakwater\\Recorder\\Tests';
const LOADER = '\\Breakwater\\Recorder\\Loader';

/** Returns what the caller must know, if anything. */
export function rewriteLibrary(text: Text, file: string): string | undefined {
  text.tokens.forEach(({ type }, index) => {
    if (!INCLUDE.test(type) || BEFORE_NAME.test(text.type(index - 1)) || /^[:=]$/.test(text.type(index + 1)))
      return;
    text.before(index, ` ${LOADER}::done(${LOADER}::mark(), `);
    text.after(index, ` ${LOADER}::path(__DIR__, `);
    text.after(text.endOfExpression(index + 1) - 1, '))');
  });
  if (!TEST_CASE.test(file) || !/^namespace PHPUnit\\Framework;/m.test(text.code)) return undefined;
  const name = text.tokens.findIndex(
    (token, at) => token.text === 'runBare' && text.type(at - 1) === 'T_FUNCTION',
  );
  if (name < 0) return 'This PHPUnit has no TestCase::runBare, so its tests were not told apart.';
  const body = text.find(name, '{');
  text.after(body, `${TESTS}::started($this); try {`);
  text.before(
    text.closing(body),
    `} catch (\\Throwable $__bwError) { ${TESTS}::threw($__bwError); throw $__bwError; } finally { ${TESTS}::ended($this); }`,
  );
  return undefined;
}
