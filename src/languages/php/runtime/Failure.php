<?php

declare(strict_types=1);

namespace Breakwater;

/** What a report needs beyond an exception's type and message, as JSON. Xdebug 3.2 does not give the object itself. */
final class Failure
{
    private const TEXT_BYTES = 100_000;
    private const CAUSES = 5;
    private const FRAMES = 100;

    /** The test that is running, with what PHPUnit's output buffer holds. */
    public static function runningTest(): string
    {
        foreach (debug_backtrace(DEBUG_BACKTRACE_PROVIDE_OBJECT | DEBUG_BACKTRACE_IGNORE_ARGS) as $frame) {
            if ($frame['function'] === 'runBare' && ($frame['object'] ?? null) instanceof \PHPUnit\Framework\TestCase) {
                return self::json(['test' => PhpUnit::nameOf($frame['object']), 'testOutput' => substr((string) ob_get_contents(), -self::TEXT_BYTES)]);
            }
        }
        return '{}';
    }

    /**
     * @param array<string, mixed> $variables Those of the frame that throws.
     * @param array<int|string, string> $passed The variables that its `new` passes, by position or parameter.
     */
    public static function details(string $class, array $variables, array $passed): string
    {
        $details = [];
        foreach (is_a($class, 'PHPUnit\Framework\ExpectationFailedException', true) ? $variables : [] as $value) {
            if ($value instanceof \SebastianBergmann\Comparator\ComparisonFailure) {
                foreach (PhpUnit::sidesOf($value) as $side => $text) {
                    $details[$side] = substr($text, 0, self::TEXT_BYTES);
                }
            }
        }
        $cause = $passed === [] ? null : $variables[self::previousAmong($class, $passed)] ?? null;
        for ($details['causes'] = []; $cause instanceof \Throwable && count($details['causes']) < self::CAUSES; $cause = $cause->getPrevious()) {
            $message = substr((string) $cause->getMessage(), 0, self::TEXT_BYTES);
            $details['causes'][] = ['type' => $cause::class, 'message' => $message, 'frames' => self::framesOf($cause)];
        }
        return self::json($details);
    }

    /** @param array<int|string, string> $passed */
    private static function previousAmong(string $class, array $passed): string
    {
        foreach ((new \ReflectionMethod($class, '__construct'))->getParameters() as $position => $parameter) {
            if ($parameter->name === 'previous') {
                return $passed[$position] ?? $passed['previous'] ?? '';
            }
        }
        return '';
    }

    /** @return list<array<string, mixed>> */
    private static function framesOf(\Throwable $error): array
    {
        $frames = [];
        // A trace names each function with the place that called it.
        $place = ['file' => $error->getFile(), 'line' => $error->getLine()];
        foreach (array_slice([...$error->getTrace(), ['function' => '{main}']], 0, self::FRAMES) as $call) {
            $frames[] = ['function' => ($call['class'] ?? '') . ($call['type'] ?? '') . $call['function']] + $place;
            $place = array_intersect_key($call, ['file' => 0, 'line' => 0]);
        }
        return $frames;
    }

    /** @param array<string, mixed> $value */
    private static function json(array $value): string
    {
        return json_encode($value, JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_UNICODE);
    }
}
