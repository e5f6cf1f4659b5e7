<?php

declare(strict_types=1);

namespace Breakwater;

use PHPUnit\Framework\TestCase;

/** Predicts at a throw what will become of the exception, from the try blocks around each call on the stack. */
final class CatchPredictor
{
    private const NO_FAILURES = [
        'PHPUnit\Framework\SkippedTest',
        'PHPUnit\Framework\IncompleteTest',
    ];

    /** @return 'caught'|'uncaught'|'failed' The last is for one that fails a PHPUnit test. */
    public static function predict(string $class, string $message): string
    {
        $frames = debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS);
        foreach ($frames as $index => $frame) {
            $file = $frame['file'] ?? '';
            if (!Source::catches($file, $class, $frame['line'] ?? 0)) {
                continue;
            }
            $catcher = $frames[$index + 1]['object'] ?? null;
            $byPhpunit = $catcher instanceof TestCase && str_ends_with(strtr($file, '\\', '/'), '/Framework/TestCase.php');
            return $byPhpunit && !self::isExpected($catcher, $class, $message) ? 'failed' : 'caught';
        }
        return 'uncaught';
    }

    /** How many calls stay on the stack, counting the script's top level: 0 if nothing catches it. */
    public static function catchingDepth(string $class): int
    {
        $frames = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS);
        foreach ($frames as $index => $frame) {
            if (Source::catches($frame['file'] ?? '', $class, $frame['line'] ?? 0)) {
                return count($frames) - $index;
            }
        }
        return 0;
    }

    private static function isExpected(TestCase $test, string $class, string $message): bool
    {
        foreach (self::NO_FAILURES as $type) {
            if (is_a($class, $type, true)) {
                return true;
            }
        }
        $read = \Closure::bind(fn (string $name): mixed => $test->$name ?? null, null, TestCase::class);
        $type = $read('expectedException');
        $text = $read('expectedExceptionMessage');
        $pattern = $read('expectedExceptionMessageRegExp');
        if (($type ?? $text ?? $pattern ?? $read('expectedExceptionCode')) === null) {
            return false;
        }
        // PHPUnit's own exceptions count only when they are asked for by name.
        $own = is_a($class, 'PHPUnit\Framework\Exception', true);
        return ($type === null ? !$own : is_a($class, $type, true) && (!$own || str_starts_with($type, 'PHPUnit')))
            && ($text === null || str_contains($message, $text))
            && ($pattern === null || preg_match($pattern, $message) === 1);
    }
}
