<?php

declare(strict_types=1);

namespace Breakwater;

/** Makes an evaluation tell its errors, which Xdebug hides, and end at its deadline. */
final class Evaluation
{
    private static string $error = '';
    private static ?float $deadline = null;
    private static float $seconds = 0;
    private static bool $signalsAtOnce = false;

    /** The code to run in the frame, with the names that its file has imported. */
    public static function code(string $text, string $file, float $seconds): string
    {
        self::$error = '';
        self::$seconds = $seconds;
        self::$deadline = microtime(true) + $seconds;
        self::$signalsAtOnce = Interrupts::deliverAtOnce(true);
        // A misspelt variable is only a warning, and would pass for null.
        set_error_handler([self::class, 'warned'], E_WARNING);
        $expression = 'return ' . rtrim($text, "; \t\n") . "\n;";
        $code = var_export(Source::imports($file) . (self::parses($expression) ? $expression : "$text\n;"), true);
        return "try { return eval($code); }"
            . ' catch (\Throwable $__breakwater_error) { \Breakwater\Evaluation::failed($__breakwater_error); }'
            . ' finally { unset($__breakwater_error); }';
    }

    /** The code of a breakpoint's condition. One that fails counts as true, so that the stop can tell its error. */
    public static function filter(string $text, string $file): string
    {
        set_error_handler([self::class, 'warned'], E_WARNING);
        $code = var_export(Source::imports($file) . "return (bool) ($text\n);", true);
        return "try { return eval($code); } catch (\\Throwable) { return true; } finally { restore_error_handler(); }";
    }

    /** Xdebug switches reporting off, which hides an `@`. So warnings from called functions are let pass. */
    public static function warned(int $level, string $message, string $file): bool
    {
        if (str_starts_with($file, 'xdebug://')) {
            throw new \ErrorException($message, 0, $level);
        }
        return true;
    }

    public static function failed(\Throwable $error): void
    {
        $type = $error instanceof \ErrorException ? 'Warning' : get_class($error);
        $kind = $error instanceof \ParseError ? 'syntax' : 'exception';
        self::$error = self::$error ?: "$kind $type: {$error->getMessage()}";
    }

    /** Returns the error, if there was one, with its kind as the first word. */
    public static function finish(): string
    {
        if (self::$deadline !== null) {
            restore_error_handler();
            Interrupts::deliverAtOnce(self::$signalsAtOnce);
        }
        self::$deadline = null;
        return self::$error;
    }

    public static function endIfLate(): void
    {
        if (self::$deadline !== null && microtime(true) >= self::$deadline) {
            self::$error = 'timeout It did not finish within ' . self::$seconds . ' s and was interrupted. The program is still paused.';
            throw new \Error(self::$error);
        }
    }

    public static function forget(): void
    {
        unset($GLOBALS['__breakwater']);
    }

    private static function parses(string $code): bool
    {
        try {
            return !function_exists('token_get_all') || token_get_all("<?php $code", TOKEN_PARSE);
        } catch (\CompileError) {
            return false;
        }
    }
}
