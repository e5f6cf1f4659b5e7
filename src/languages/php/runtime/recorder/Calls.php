<?php

declare(strict_types=1);

namespace Breakwater\Recorder;

/** What instrumented code calls: the calls under way, and the cheap pass, which notes what line followed which. */
final class Calls
{
    public const OFF = 0;
    public const BRANCHES = 1;
    public const STEPS = 2;

    public static int $mode = self::OFF;
    /** The call whose code ran last. */
    public static int $current = 0;
    /** @var array<int, array<string, mixed>> Each `FunctionTable` of recorder/instrument.ts. */
    public static array $functions = [];
    /** @var array<int, array<string, mixed>> By number. `back` is the call that goes on when this one ends or yields. */
    public static array $open = [];
    private static int $lastCall = 0;
    /** @var array<int, int> For a file's top level, its call. */
    private static array $tops = [];
    /** @var array<int, true> */
    private static array $declared = [];
    /** @var array<int, array<int, int>> */
    private static array $branches = [];
    private static int $lastBranch = 0;
    /** @var array<int, true> */
    private static array $taken = [];

    /** The calls that are under way are forgotten. */
    public static function switchTo(int $mode): void
    {
        [self::$mode, self::$open, self::$current] = [$mode, [], 0];
    }

    /** @param array<string, mixed> $arguments */
    public static function enter(int $function, array $arguments, ?object $receiver): int
    {
        if (self::$mode === self::OFF) {
            return 0;
        }
        self::noticeFork();
        $parent = self::$current;
        $importing = (self::$open[$parent]['importing'] ?? false) || (self::$functions[$function]['described']['kind'] ?? '') === 'import';
        $call = self::$current = ++self::$lastCall;
        self::$open[$call] = ['function' => $function, 'back' => $parent, 'importing' => $importing, 'line' => 0, 'check' => false];
        if (self::$mode === self::STEPS) {
            Steps::enter($call, $function, $parent, $arguments, $receiver);
        }
        return $call;
    }

    /** A file's top level shares its variables with what includes it, so its number cannot be kept in one. */
    public static function top(int $function): int
    {
        return self::$tops[$function] ??= self::enter($function, [], null);
    }

    /** Returns whether `Steps::begin` is to follow. */
    public static function step(int $call, int $index): bool
    {
        if (!isset(self::$open[$call])) {
            return false;
        }
        $frame = &self::$open[$call];
        if (isset($frame['suspended'])) {
            $frame['back'] = self::$current;
            unset($frame['suspended']);
        }
        self::$current = $call;
        if (self::$mode === self::STEPS) {
            self::noticeFork();
            return Steps::wants($call, $index);
        }
        $statement = self::$functions[$frame['function']]['statements'][$index];
        if ($frame['check']) {
            Tests::checked(true);
        }
        $frame['check'] = $statement['check'];
        if (!$statement['joins'] || $statement['line'] !== $frame['line']) {
            self::take($frame, $statement['line']);
        }
        return false;
    }

    public static function result(int $call, mixed $value): mixed
    {
        if (self::$mode === self::STEPS) {
            Steps::result($call, $value);
        }
        return $value;
    }

    public static function returnsReference(int $call): void
    {
        Steps::result($call, null, '(a reference)');
    }

    public static function yielded(int $call, mixed $value): mixed
    {
        Steps::yielded($call, $value);
        return self::suspended($call, $value);
    }

    public static function suspended(int $call, mixed $value): mixed
    {
        if (isset(self::$open[$call]) && !isset(self::$open[$call]['suspended'])) {
            self::$open[$call]['suspended'] = true;
            self::$current = self::$open[$call]['back'];
        }
        return $value;
    }

    public static function raised(int $call, \Throwable $error, bool $endsCall = false): void
    {
        if (!isset(self::$open[$call])) {
            return;
        }
        if (self::$open[$call]['check']) {
            Tests::checked(false);
        }
        self::$open[$call]['check'] = false;
        Steps::raised($call, $error, $endsCall);
    }

    public static function threw(int $call, \Throwable $error): void
    {
        self::raised($call, $error, true);
    }

    /** Returns whether `Steps::end` is to follow. */
    public static function leave(int $call): bool
    {
        $frame = self::$open[$call] ?? null;
        if ($frame === null) {
            return false;
        }
        unset(self::$open[$call]);
        if (!isset($frame['suspended'])) {
            self::$current = $frame['back'];
        }
        if (self::$mode === self::STEPS) {
            return true;
        }
        self::take($frame, 0);
        if ($frame['check']) {
            Tests::checked(true);
        }
        return false;
    }

    /** Ends the top level of a file that the call `$includer` has included. */
    public static function included(int $includer): void
    {
        foreach (self::$tops as $function => $call) {
            if ($call === 0 || (self::$open[$call]['back'] ?? null) === $includer && self::$functions[$function]['described']['kind'] === 'import') {
                unset(self::$tops[$function]);
                self::leave($call) && Steps::end($call, [], null);
            }
        }
    }

    public static function endMain(): void
    {
        foreach (self::$tops as $call) {
            self::leave($call) && Steps::end($call, $GLOBALS, null);
        }
    }

    /** Writes the function's event, once. */
    public static function declare(int $function): int
    {
        if (!isset(self::$declared[$function])) {
            self::$declared[$function] = true;
            $table = self::$functions[$function];
            EventFile::write([['function', $function, $table['described']], ['statements', $function, $table['lines']]]);
        }
        return $function;
    }

    /** Returns whether any branch was taken since the last time. */
    public static function writeBranches(): bool
    {
        [$taken, self::$taken] = [self::$taken, []];
        EventFile::write($taken ? [['ran', array_keys($taken)]] : []);
        return $taken !== [];
    }

    /**
     * @param array<string, mixed> $variables
     * @return array<string, mixed>
     */
    public static function ownVariables(array $variables): array
    {
        unset($variables['__bw']);
        return $variables;
    }

    /**
     * @param list<array<string, mixed>> $frames
     * @return list<array<string, mixed>>
     */
    public static function ownFrames(array $frames): array
    {
        return dirname($frames[count($frames) - 1]['file'] ?? '') === __DIR__ ? array_slice($frames, 0, -1) : $frames;
    }

    /** A forked child has a file of its own, with the calls that it makes from here on. */
    public static function noticeFork(): void
    {
        if (getmypid() !== EventFile::$pid) {
            EventFile::reopen();
            self::$declared = self::$branches = self::$taken = self::$tops = [];
            Steps::forget();
            self::switchTo(self::$mode);
        }
    }

    /** @param array<string, mixed> $frame */
    private static function take(array &$frame, int $line): void
    {
        if (!$frame['importing']) {
            $id = self::$branches[$frame['function']][$frame['line'] << 24 | $line] ??= self::branch($frame['function'], $frame['line'], $line);
            self::$taken[$id] = true;
        }
        $frame['line'] = $line;
    }

    private static function branch(int $function, int $from, int $to): int
    {
        EventFile::write([['branch', ++self::$lastBranch, self::declare($function), $from, $to]]);
        return self::$lastBranch;
    }
}
