<?php

declare(strict_types=1);

namespace Breakwater;

/** Xdebug cannot be reached while a script runs, so a signal makes the script break by itself. */
final class Interrupts
{
    /** Lets a wait tell the debugger's signal from the program's own. */
    public static int $count = 0;

    public static function listen(): bool
    {
        if (!function_exists('pcntl_async_signals') || !function_exists('pcntl_signal')) {
            return false;
        }
        pcntl_async_signals(true);
        return pcntl_signal(SIGURG, [self::class, 'interrupted']);
    }

    public static function interrupted(): void
    {
        Evaluation::endIfLate();
        $files = array_column(debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS), 'file');
        if (!preg_grep('~^xdebug://~', $files)) {
            xdebug_break();
        }
        self::$count++;
    }
}
