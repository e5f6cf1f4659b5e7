// Tells the lines of a program's output apart by what they are worth to someone who looks for a fault.

/**
 * - `error`: it says what went wrong, or heads the stack of one of the places involved.
 * - `frame`, `library`: a frame of a printed stack, in the user's code or not.
 * - `noise`: a test runner's banner, progress or passing test, or a memory dump.
 */
export type LineKind = 'error' | 'frame' | 'library' | 'noise' | 'plain';

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

const ERROR = anyOf(
  /\b(?:[\w.:\\$]*(?:Error|Exception)(?::| \[|$)|ERROR\b|FATAL\b|FAIL(?:ED|URE)?\b|Caused by\b)/,
  /\b(?:[Ee]rror(?:\[\w+\])?|[Ff]atal(?: error)?|panic|Failure|runtime error):|\([A-Z][\w:]*Error\)$/,
  /\bpanicked at\b|\b[Aa]ssertion\b.* failed|\bout of memory\b|\bSegmentation fault\b|\bterminate called\b|^\s*what\(\):/,
  /^\s*not ok \d|^E {3}|^\s*(?:[Ee]xpected|[Rr]eceived|[Aa]ctual|got|want|left|right):|^Failed asserting\b/,
  // Sanitizers, Valgrind and Go's race detector.
  /Sanitizer:|^WARNING: DATA RACE|^\s*(?:Previous )?(?:[Aa]tomic )?(?:READ|WRITE|[Rr]ead|[Ww]rite) (?:of size \d+ )?at 0x/,
  /^(?:freed|(?:previously )?allocated) by thread|^(?:Direct|Indirect) leak of|^0x\w+ is located|^==\d+== +(?:Invalid|Address) /,
);

const FRAME = anyOf(
  /^\s+at \S.*(?::\d+\)?|\((?:<anonymous>|Native Method|Unknown Source)\))(?: \{)?$/,
  /^\s*(?:#\d+ \S|\d+: 0x[\da-f]+ |File ".*", line \d+|❯ .*:\d+|==\d+== +(?:at|by) 0x)/,
  /^\s+\S+\.(?:go|s):\d+(?: \+0x\w+.*)?$|^\s*(?:from |# )\S.*:\d+:in [`']/,
);

const LIBRARY = anyOf(
  /node_modules|\bnode:|(?:site|dist)-packages|\/lib\/python\d|\\Lib\\|<frozen |\/gems\/|\/lib\/ruby\/|<internal:|\/vendor\//,
  /\/rustc\/|\.cargo\/registry|\/go[\d.-]*\/src\/|\/pkg\/mod\/|_testmain\.go|\/usr\/(?:lib|include|share)\/|\.so[.\d]*[+)]/,
  /\bat (?:java|jdk|sun|org\.(?:junit|apache|gradle|springframework|opentest4j))\.|\((?:<anonymous>|Native Method)\)/,
  /\/libsanitizer\/|compiler-rt|\b(?:__libc_start|_start\b|__interceptor_)| in (?:\w+ )?testing::|^\s*\d+: 0x/,
);

const NOISE = anyOf(
  // Progress.
  /^(?:\S+\.py )?[.sxXFESI*]*\.[.sxXFESI*]*(?:\s+\[ *\d+%\]|\s+\d+ \/ \d+ \( *\d+%\))?\s*$|^\S+\.py(?:::\S+)? [sxXF]*\s*(?:\[ *\d+%\])?$/,
  /^[sxXFE]*\s+\[ *\d+%\]$/,
  // Banners.
  /^=+ test session starts =+$|^platform \w+ -- Python|^(?:rootdir|cachedir|configfile|testpaths|plugins|asyncio): |^collect(?:ed \d+ item|ing \.\.\.)/,
  /^ RUN +v\d|^TAP version \d+$|^> \S+@\S+ \S+$|^running \d+ tests?$|^Running main\(\) from |^\[(?:={10}|-{10})\]/,
  /^Run options: |^# Running:$|^Randomized with seed \d|^PHPUnit \d\S* by |^(?:Runtime|Configuration): {2,}|^Found \d+ test\(s\)\.$/,
  /^\s+(?:Compiling \S+ v\d|Finished .* target\(s\) in |Running (?:unittests |tests\/))|^> Task :\S+(?: [A-Z-]+)?$/,
  /^\[INFO\](?: ?$| +(?:---|T E S T S|Scanning for projects|Building \S+ \S+$|from pom\.xml|Running [\w.$]+$|Using auto detected))/,
  /^\[INFO\] (?:skip non existing|No sources to|Nothing to compile|(?:Copying|Compiling) \d+ (?:re)?source|Recompiling the|Tests run: \d+, Failures: 0, Errors: 0)/,
  // Tests that begin, and those that pass.
  /^=== (?:RUN|PAUSE|CONT|NAME) |^\[ RUN {6}\]|^\s*# Subtest: |^\s*--- PASS: |^\[ {7}OK \]|^ok {2}\t|^\?\s+\S+\s+\[no test files\]/,
  /^\s+[✓✔√] |^✔ .*ms\)$|^\s*ok \d+ (?:- |should )|^ ?PASS +\S+\.[cm]?[jt]sx?\b|^\S+::\S.* PASSED\b|^test.* \.\.\. ok$|^\s+(?:---|\.\.\.|duration_ms: [\d.]+|type: 'test')$/,
);

/** AddressSanitizer's shadow memory and its legend. */
const DUMP =
  /^(?:=>| {2})0x[\da-f]+:(?:[ [\]]+[\da-f]{2}){16}|^Shadow byte|^ {2}[A-Z][\w ]+: +(?:[0a-f][\da-f] ?)+$/;
/** A pattern is tried on this much of a line, which bounds its time. */
const EXAMINED_CHARS = 300;

export function isRunnerNoise(line: string): boolean {
  return line.length <= EXAMINED_CHARS && NOISE.test(line);
}

export function kindsOf(lines: string[]): LineKind[] {
  const kinds = lines.map(kindOf);
  // A frame may take two lines. Go puts the function above its file, and Python and Rust the file above or below.
  for (const [at, line] of lines.entries()) {
    const kind = kinds[at];
    if (kind !== 'frame' && kind !== 'library') continue;
    if (/\.(?:go|s):\d/.test(line) && lines[at - 1]?.endsWith(')')) kinds[at - 1] = kind;
    if (/^\s+at /.test(line) && /^\s+\d+: \S/.test(lines[at - 1] ?? '')) kinds[at - 1] = kind;
    if (/^\s*File "/.test(line) && /^ {4}/.test(lines[at + 1] ?? '')) kinds[at + 1] = kind;
    if (/^\s+[~^]+$/.test(lines[at + 1] ?? '')) kinds[at + 1] = 'noise';
  }
  return kinds;
}

function kindOf(whole: string): LineKind {
  const line = whole.slice(0, EXAMINED_CHARS);
  if (FRAME.test(line)) return LIBRARY.test(line) ? 'library' : 'frame';
  if (isRunnerNoise(whole) || DUMP.test(line)) return 'noise';
  return ERROR.test(line) ? 'error' : 'plain';
}
