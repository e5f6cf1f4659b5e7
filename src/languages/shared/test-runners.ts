// Tells a run of tests whose runner is known, and whose failures stop the program, from one whose runner is not.

/** As a command or its output names them. docs/languages.md lists them. */
const KNOWN =
  /\b(?:py\.?test|test session starts|unittest|doctest|manage\.py test|jest|vitest|mocha|tape|ava|node (?:\S+ )*--test|go test|cargo|mvnw?|gradlew?|junit|rspec|minitest|phpunit|g(?:oogle)?test|catch2)\b/i;
const TEST_COMMAND = /(?<![a-z])(?:tests?|specs?)(?![a-z])/i;
const FAILED_TESTS =
  /\b[1-9]\d* (?:(?:tests?|specs?) )?(?:failed|failing|failures?)\b|^\s*(?:not ok \d|FAIL(?:ED)?\b)/m;
/** npm and pnpm print the script's name and then its command; Yarn prints the command behind `$`. */
const SCRIPT = /^(?:> .*\n>|\$) (.+)$/m;

/** The command of the runner, if this failed run looks like one of tests and names no known runner. */
export function findUnknownRunner(command: string, output: string): string | undefined {
  if (KNOWN.test(command) || KNOWN.test(output)) return undefined;
  if (!TEST_COMMAND.test(command) && !FAILED_TESTS.test(output)) return undefined;
  return (/^\s*(?:npm|pnpm|yarn)\b/.test(command) ? SCRIPT.exec(output)?.[1] : undefined) ?? command;
}

/** What a known runner checks only once the test's own code has returned, and how its output words the failure. */
const LATE_CHECKS: [failure: string, output: RegExp][] = [
  ["A Go example's wrong output", /^--- FAIL: Example\S* .*\ngot:$/m],
];

/** A failure in this output that leaves no frame of the test to stop in. */
export function findLateFailure(output: string): string | undefined {
  return LATE_CHECKS.find(([, pattern]) => pattern.test(output))?.[0];
}
