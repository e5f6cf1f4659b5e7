<?php

declare(strict_types=1);

namespace Breakwater;

/** The two sides of a failed PHPUnit comparison, which its exception's message leaves out. */
final class Comparison
{
    /** @return array{expected?: string, actual?: string} */
    public static function of(\Throwable $error): array
    {
        $failure = is_a($error, 'PHPUnit\Framework\ExpectationFailedException') ? $error->getComparisonFailure() : null;
        if ($failure === null) {
            return [];
        }
        $sides = ['expected' => $failure->getExpectedAsString(), 'actual' => $failure->getActualAsString()];
        // For numbers and the like it has no text, and the message names both.
        return $sides['expected'] === $sides['actual'] ? [] : $sides;
    }
}
