// Which files are the project's own, and which of those are tests.
import path from 'node:path';

const DEPENDENCY = /(^|\/)(node_modules|\.yarn|\.pnp\.[\w.]+)(\/|$)/;
const TEST_PATH =
  /(^|\/)(tests?|specs?|e2e|fixtures|__(tests|mocks|fixtures)__)\/|(^|[/._-])(tests?|spec)\.\w+$|(^|\/)test-[^/]*$/;
const USES_RUNNER =
  /(from |require\()['"](node:test|tape|vitest|@jest\/globals)['"]|^(describe|it|test)\(['"`]/m;

/** The file's path from the innermost root that holds it, unless it is an installed dependency. */
export function projectPath(file: string, roots: string[]): string | undefined {
  const [relative] = roots
    .map((root) => (root.endsWith(path.sep) ? root : root + path.sep))
    .filter((root) => file.startsWith(root))
    .map((root) => file.slice(root.length).replaceAll(path.sep, '/'))
    .sort((a, b) => a.length - b.length);
  return relative === undefined || DEPENDENCY.test(relative) ? undefined : relative;
}

export function isTestFile(relativePath: string, text: string): boolean {
  return TEST_PATH.test(relativePath) || USES_RUNNER.test(text);
}
