import path from 'node:path';

export const ROOT = path.resolve(import.meta.dirname, '../..');
export const BIN = path.join(ROOT, 'dist/breakwater.cjs');
/** What scripts/setup.sh installs. */
export const TOOLS = path.join(ROOT, '.tools');
export const JUNIT4_JARS = [
  'junit/junit/4.13.2/junit-4.13.2.jar',
  'org/hamcrest/hamcrest-core/1.3/hamcrest-core-1.3.jar',
].map((jar) => path.join(TOOLS, 'java/maven-repository', jar));
/** Set by `npm run test:newest`: the runner tests take the newest releases in place of the pinned ones. */
export const NEWEST = process.env.BREAKWATER_TEST_NEWEST === '1';

/** The environment for a server under test. An undefined value unsets the variable. */
export function serverEnv(overrides: Record<string, string | undefined> = {}) {
  const env = {
    ...process.env,
    // Shared, so that each debugger is provisioned once for the whole suite.
    BREAKWATER_HOME: path.join(TOOLS, 'home'),
    BREAKWATER_START_TIMEOUT_MS: '120000',
    PATH: `${path.join(TOOLS, 'bin')}${path.delimiter}${process.env.PATH}`,
    // Users rarely have these, and they would hide buffering faults or slow every start.
    PYTHONUNBUFFERED: undefined,
    PYTHONDONTWRITEBYTECODE: undefined,
    NODE_ENV: undefined,
    ...overrides,
  };
  const kept = Object.entries(env).filter(
    ([name, value]) => value !== undefined && !name.startsWith('VITEST'),
  );
  return Object.fromEntries(kept) as Record<string, string>;
}
