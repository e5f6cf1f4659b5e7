<?php

declare(strict_types=1);

namespace Breakwater\Recorder;

use Breakwater\PhpUnit;

/** One process's recording: what is watched when, and the events of its tests and of its end. */
final class Tests
{
    private const SKIPS = ['PHPUnit\Framework\SkippedTest', 'PHPUnit\Framework\IncompleteTest'];
    private const FATAL = E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR;
    /** A step costs several times what it does in Python, so sampling starts earlier. */
    private const STEP_COST = 10;
    private const MESSAGE_BYTES = 100_000;
    private const PRINTED_BYTES = 4000;

    /** @var array<string, string> */
    private static array $detail;
    private static bool $hasRunner = false;
    private static ?string $test = null;
    private static ?object $case = null;
    private static string $outcome = 'passed';
    private static bool $hasFailed = false;
    /** A test may run another inside itself, which is then part of it. */
    private static int $depth = 0;

    /** Returns whether there is a script to record, and a debug session that wants it. */
    public static function start(): bool
    {
        $file = (string) getenv('BREAKWATER_RECORDING');
        if (!is_file($file) || !is_file($_SERVER['SCRIPT_FILENAME'] ?? '')) {
            return false;
        }
        $request = json_decode((string) file_get_contents($file), true);
        [self::$detail, Steps::$limits, Preview::$chars] = [$request['detail'], $request['limits'], $request['limits']['valueChars']];
        Steps::$limits['steps'] = intdiv(Steps::$limits['steps'], self::STEP_COST);
        Loader::$roots = $request['roots'];
        EventFile::open($request['folder'], $request['limits']['bytes']);
        Calls::switchTo(Calls::STEPS);
        // In this way ours comes after the program's own.
        register_shutdown_function('register_shutdown_function', [self::class, 'finish']);
        return true;
    }

    public static function runnerLoaded(): void
    {
        if (!self::$hasRunner) {
            self::$hasRunner = true;
            EventFile::always('runner', ['name' => 'phpunit']);
            self::rest();
        }
    }

    public static function started(object $case): void
    {
        if (self::$depth++ > 0) {
            return;
        }
        // As the server gets it, and asks for it again.
        $test = json_decode(json_encode(PhpUnit::nameOf($case), EventFile::JSON));
        [self::$test, self::$case, self::$outcome] = [$test, $case, 'passed'];
        self::tell(['kind' => 'started']);
        Calls::switchTo(match (self::$detail['kind']) {
            'all' => Calls::STEPS,
            'test' => $test === self::$detail['test'] ? Calls::STEPS : Calls::OFF,
            'tests' => str_contains($test, self::$detail['part']) && !self::$hasFailed ? Calls::STEPS : Calls::BRANCHES,
            default => Calls::BRANCHES,
        });
    }

    public static function checked(bool $passed): void
    {
        if (self::$test !== null && (Calls::writeBranches() || Calls::$mode === Calls::STEPS)) {
            EventFile::write([$passed ? ['test', ['kind' => 'checked', 'test' => self::$test], EventFile::now()] : ['checkThrew']]);
        }
    }

    public static function threw(\Throwable $error): void
    {
        self::hideFrame($error);
        if (self::$depth > 1) {
            return;
        }
        foreach (self::SKIPS as $type) {
            if ($error instanceof $type) {
                self::$outcome = 'skipped';
                return;
            }
        }
        $printed = Calls::$mode === Calls::STEPS ? PhpUnit::printedBy(self::$case) : '';
        self::failed(self::describe($error) + ['printed' => substr($printed, -self::PRINTED_BYTES)]);
    }

    public static function ended(object $case): void
    {
        if (--self::$depth > 0) {
            return;
        }
        self::tell(['kind' => 'ended', 'outcome' => self::$outcome]);
        // PHPUnit 10 and later cannot be asked to stop.
        if (self::$detail['kind'] === 'test' && Calls::$mode === Calls::STEPS && method_exists($case, 'getTestResultObject')) {
            $case->getTestResultObject()?->stop();
        }
        self::$test = self::$case = null;
        self::rest();
    }

    /** Does what PHP would have done, had the script been the main one. */
    public static function uncaught(\Throwable $error): void
    {
        unset($GLOBALS['__bwError']);
        self::hideFrame($error);
        Calls::threw(Calls::$current, $error);
        Calls::endMain();
        $handler = set_exception_handler(null);
        EventFile::always('failure', self::describe($error));
        if ($handler === null) {
            throw $error;
        }
        $handler($error);
    }

    public static function finish(): void
    {
        Calls::noticeFork();
        $last = error_get_last();
        if ($last !== null && $last['type'] & self::FATAL && !str_starts_with($last['message'], 'Uncaught ')) {
            $failure = ['type' => 'Fatal error', 'message' => $last['message'], 'stack' => self::ownPlaces([$last])];
            self::$test === null ? EventFile::always('failure', $failure) : self::failed($failure);
        }
        Calls::writeBranches();
        EventFile::always('end');
    }

    private static function rest(): void
    {
        if (self::$detail['kind'] !== 'all') {
            Calls::switchTo(Calls::OFF);
        }
    }

    /** @param array<string, mixed> $failure */
    private static function failed(array $failure): void
    {
        self::$outcome = 'failed';
        self::$hasFailed = self::$hasFailed || Calls::$mode === Calls::STEPS;
        self::tell(['kind' => 'checked', 'failure' => $failure]);
    }

    /** @param array<string, mixed> $event */
    private static function tell(array $event): void
    {
        Calls::writeBranches();
        EventFile::always('test', $event + ['test' => self::$test], EventFile::now());
    }

    /** @return array<string, mixed> A `TestFailure`. */
    private static function describe(\Throwable $error): array
    {
        $stack = self::ownPlaces([['file' => $error->getFile(), 'line' => $error->getLine()], ...$error->getTrace()]);
        $failure = ['type' => explode("\0", $error::class)[0], 'message' => (string) $error->getMessage()];
        if ($error instanceof \PHPUnit\Framework\ExpectationFailedException) {
            $failure += PhpUnit::sidesOf($error->getComparisonFailure());
        }
        foreach ($failure as $field => $text) {
            $failure[$field] = substr($text, 0, self::MESSAGE_BYTES);
        }
        return $failure + ['stack' => $stack];
    }

    /**
     * @param list<array<string, mixed>> $frames
     * @return list<array{file: string, line: int}>
     */
    private static function ownPlaces(array $frames): array
    {
        $places = [];
        foreach ($frames as $frame) {
            if (Loader::isOwn($frame['file'] ?? '')) {
                $places[] = ['file' => $frame['file'], 'line' => $frame['line']];
            }
        }
        return $places;
    }

    /** Takes the frame in which start.php runs the script out of the traces that will be printed. */
    private static function hideFrame(\Throwable $error): void
    {
        for ($each = $error; $each !== null; $each = $each->getPrevious()) {
            $trace = new \ReflectionProperty($each instanceof \Exception ? \Exception::class : \Error::class, 'trace');
            if (PHP_VERSION_ID < 80100) {
                $trace->setAccessible(true);
            }
            $trace->setValue($each, Calls::ownFrames($each->getTrace()));
        }
    }
}
