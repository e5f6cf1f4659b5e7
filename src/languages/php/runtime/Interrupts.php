<?php

declare(strict_types=1);

namespace Breakwater;

/** Xdebug cannot be reached while a script runs, so a signal makes the script break by itself. */
final class Interrupts
{
    /** Lets a wait tell the debugger's signal from the program's own. */
    public static int $count = 0;
    private static bool $listening = false;
    private static bool $handedOver = false;

    public static function listen(): bool
    {
        if (function_exists('pcntl_async_signals') && function_exists('pcntl_signal')) {
            self::$listening = pcntl_signal(SIGURG, [self::class, 'interrupted']);
            self::deliverAtOnce(true);
        }
        return self::$listening;
    }

    /** Returns the earlier setting. */
    public static function deliverAtOnce(bool $atOnce): bool
    {
        return self::$listening && pcntl_async_signals($atOnce);
    }

    /**
     * The script is about to call pcntl_signal or pcntl_async_signals, so its own setting holds from here on.
     *
     * @return 'at once'|'later'|'taken' How our signal will be delivered after that call.
     */
    public static function beforeSignalCall(): string
    {
        if (!self::$handedOver) {
            self::$handedOver = true;
            self::deliverAtOnce(false);
        }
        $calls = array_column(debug_backtrace(), 'args', 'function');
        if (($calls['pcntl_signal'][0] ?? null) === SIGURG) {
            return 'taken';
        }
        return ($calls['pcntl_async_signals'][0] ?? pcntl_async_signals()) ? 'at once' : 'later';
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
