<?php

declare(strict_types=1);

namespace Breakwater;

/** Reads PHPUnit's objects, for the debugger and the recorder. */
final class PhpUnit
{
    public static function nameOf(object $case): string
    {
        return $case::class . '::' . (method_exists($case, 'nameWithDataSet') ? $case->nameWithDataSet() : $case->getName());
    }

    /** PHPUnit 10 renamed the method. */
    public static function printedBy(?object $case): string
    {
        foreach (['getActualOutput', 'output'] as $method) {
            if ($case !== null && method_exists(\PHPUnit\Framework\TestCase::class, $method)) {
                return (string) $case->$method();
            }
        }
        return '';
    }

    /**
     * The two sides of a `ComparisonFailure`, which the message of its exception leaves out.
     *
     * @return array{expected?: string, actual?: string}
     */
    public static function sidesOf(?object $comparison): array
    {
        $sides = ['expected' => $comparison?->getExpectedAsString(), 'actual' => $comparison?->getActualAsString()];
        // For numbers and the like it has no text, and the message names both.
        return $sides['expected'] === $sides['actual'] ? [] : $sides;
    }
}
