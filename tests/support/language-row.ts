/**
 * One row of the language table: `tests/e2e/languages/rows/NAME.ts` exports one or more as its default.
 * The shared suite and the fault matrix run over every row.
 *
 * The fixture is one program whose first argument picks a mode. Lines are found by their `@marker` comments.
 *
 * - `sum`: `main` calls `total(n)` with 5 (`@call`), then prints `total 30` (`@print`). `total` has a local `acc`,
 *   from 0, and a loop over `i` from 0 to n - 1 whose body is two lines: `sq = square(i)` (`@square`) and
 *   `acc += sq` (`@add`). It then returns `acc` (`@return`). The body of `square(x)` is `return x * x` (`@body`).
 * - `crash`: `explode(depth)` is called with 3, and fails with an uncaught error on its own line (`@crash`).
 * - `echo`: reads one line from stdin, and prints it twice with nothing between.
 * - `exit`: writes `out-text` to stdout and `err-text` to stderr, and exits with code 3.
 * - `family`: starts `sleep 600` as a plain child and `setsid sleep 600` as a daemon, both inheriting stdout,
 *   prints and flushes `pids SELF CHILD DAEMON`, and passes a line (`@ready`). It then loops (`@spin`), sleeping
 *   about 20 ms a turn, until a file `stop` exists in its folder, and exits 0 without waiting for the two. While a
 *   file `flood` exists, each turn also prints 1,000 lines of 100 characters. With the second argument `stubborn`
 *   it ignores SIGTERM.
 */
export interface LanguageRow {
  /** For test titles: `python`, `c (lldb)`. */
  title: string;
  /** As `sessions` names it. */
  language: string;
  /** Its tools, as `needs` takes them. */
  needs: string[];
  /** A folder under tests/fixtures. Each test gets a copy. */
  fixture: string;
  /** The program's source, relative to that copy. */
  file: string;
  /** Builds the copy, where the command does not. It runs again after an edit. */
  build?(folder: string): void;
  /** The command line; the mode is appended. */
  command: string;
  /** Further `launch` arguments, and further variables for the server. */
  launch?: Record<string, unknown>;
  env?: Record<string, string>;
  /** What stands before a variable's name: `$` in PHP. */
  sigil?: string;
  /** The name that a function breakpoint on `square` takes, if not `square`. */
  squareFunction?: string;
  /** Matches `TYPE: MESSAGE` at the crash. */
  crash: RegExp;
  /** Whether the debugger is a process apart from the program, so that `sessions` has `pids.adapter`. */
  separateDebugger: boolean;
  /** What this debugger cannot do. The suite checks that these are absent or refused, and docs name them. */
  lacks?: ('returned' | 'assignment' | 'trace results' | 'trace throws' | 'interrupting' | 'paging')[];
  /**
   * Makes a launch run the executable `script` in place of the debugger (or of the runtime that holds it), for
   * the faults "never answers" and "writes garbage". Returns the `launch` arguments that do so.
   */
  withFakeDebugger(folder: string, script: string): Record<string, unknown>;
}
