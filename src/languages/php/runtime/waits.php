<?php

// Any signal cuts PHP's own sleep short. A launch disables it, and these sleep on after the debugger's.

declare(strict_types=1);

use Breakwater\Interrupts;

if (!function_exists('sleep')) {
    function sleep(int $seconds): int
    {
        $left = ['seconds' => $seconds, 'nanoseconds' => 0];
        do {
            $seen = Interrupts::$count;
            $left = time_nanosleep($left['seconds'], $left['nanoseconds']);
        } while (is_array($left) && Interrupts::$count !== $seen);
        return is_array($left) ? $left['seconds'] : 0;
    }
}

if (!function_exists('usleep')) {
    function usleep(int $microseconds): void
    {
        $left = ['seconds' => intdiv($microseconds, 1_000_000), 'nanoseconds' => $microseconds % 1_000_000 * 1000];
        do {
            $seen = Interrupts::$count;
            $left = time_nanosleep($left['seconds'], $left['nanoseconds']);
        } while (is_array($left) && Interrupts::$count !== $seen);
    }
}
