// A command that runs more tests than the one given. It is only ever offered, never run.
import path from 'node:path';

const WORD = String.raw`(?:'[^']*'|"[^"]*"|[^\s'"])+`;
/** Options of the common runners that pick tests by name, or stop at the first failure. */
const NARROWING = new RegExp(
  String.raw`\s(?:(?:-k|-t|-g|-n|-run|--grep|--fgrep|--filter|--name|--example|--testNamePattern|--test-name-pattern)[ =](?!\d|auto)${WORD}|-x|--bail|--exitfirst|--failfast|--lf)(?=\s|$)`,
  'g',
);
const MAKE = /(^|[\s;&|(])g?make\s/;
const TEST_IN_FILE = /(\.\w+)::[^\s'"]+/g;
const DOTTED_TEST = /(\s[\w.]+?)\.[A-Z]\w*(?:\.\w+)?(?=\s|$)/g;
const TEST_FILE = /\s((?:[\w./\\-]*[\\/])?(?:test[\w.-]*|[\w.-]*(?:test|spec))\.\w+)(?=\s|$)/g;

export function widerCommand(command: string, runner: string): string | undefined {
  // Its options, such as -k, mean something else, and its default target may do anything.
  if (MAKE.test(command)) return undefined;
  let whole = command.replace(NARROWING, '').replace(TEST_IN_FILE, '$1');
  if (runner === 'unittest') whole = whole.replace(DOTTED_TEST, '$1');
  if (whole !== command) return whole;
  // An interpreter that was given a file cannot do without it.
  const needsFile = !command.includes(runner) && !command.includes('--test');
  if (needsFile || runner === 'tape') return undefined;
  const folders = command.replace(TEST_FILE, (_, file: string) =>
    runner === 'pytest' ? ` ${path.dirname(file)}` : '',
  );
  return folders === command ? undefined : folders;
}
