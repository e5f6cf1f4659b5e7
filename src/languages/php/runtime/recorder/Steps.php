<?php

declare(strict_types=1);

namespace Breakwater\Recorder;

/** The deep pass: each call, step by step. Past the limit of steps, calls and lines are sampled. */
final class Steps
{
    /** @var array<string, int> The request's. */
    public static array $limits;
    /**
     * The calls that are kept. `seen` has the value that each path was last seen to have, `running` the statement
     * whose changes are still to be written, and `quota` names the line of a test under which its calls are counted.
     *
     * @var array<int, array<string, mixed>>
     */
    private static array $kept = [];
    /** @var array<string, array<int, int>> */
    private static array $quotas = [];
    private static int $steps = 0;
    private static bool $sampling = false;

    public static function forget(): void
    {
        self::$kept = [];
    }

    /** @param array<string, mixed> $arguments */
    public static function enter(int $call, int $function, int $parent, array $arguments, ?object $receiver): void
    {
        $caller = self::$kept[$parent] ?? ['quota' => '', 'depth' => -1];
        if (EventFile::$full || (isset(Calls::$open[$parent]) && !isset(self::$kept[$parent]))) {
            return;
        }
        $quota = $caller['quota'];
        if (self::$sampling && $caller['depth'] >= 0) {
            $count = self::$quotas[$quota][$function] = (self::$quotas[$quota][$function] ?? 0) + 1;
            if ($count > self::$limits['sampledCalls']) {
                self::$kept[$parent]['skipped'][Calls::declare($function)] = ($caller['skipped'][$function] ?? 0) + 1;
                return;
            }
        }
        $table = Calls::$functions[Calls::declare($function)];
        if ($receiver !== null) {
            $isOutermost = ($caller['constructs'] ?? null) !== spl_object_id($receiver);
            $constructs = str_ends_with($table['described']['name'], '::__construct') ? spl_object_id($receiver) : null;
            Preview::id($receiver, $constructs !== null && $isOutermost);
            $arguments = ['$this' => $receiver] + $arguments;
        }
        $seen = array_map([Preview::class, 'recorded'], $arguments);
        self::$kept[$call] = [
            'table' => $table, 'seen' => $seen, 'quota' => $quota, 'depth' => $caller['depth'] + 1, 'constructs' => $constructs ?? null,
            'line' => 0, 'steps' => 0, 'visited' => [], 'skipped' => [], 'running' => null, 'left' => null, 'raised' => null, 'ending' => ['return', 'null'],
        ];
        EventFile::write([['call', $call, $function, $parent, $seen]]);
    }

    /** Whether the statement's step, or the changes of the one before it, are to be written. */
    public static function wants(int $call, int $index): bool
    {
        if (!isset(self::$kept[$call]) || EventFile::$full) {
            return false;
        }
        $frame = &self::$kept[$call];
        if ($frame['depth'] < 2 || $frame['table']['described']['test']) {
            $frame['quota'] = "{$frame['table']['id']}:$index";
        }
        $isLeftOut = ++$frame['steps'] > self::$limits['sampledLines'] && self::$sampling && isset($frame['visited'][$index]);
        $frame['left'] = $isLeftOut ? $frame['table']['statements'][$index]['line'] : null;
        if ($isLeftOut) {
            $frame['skipped'][0] = ($frame['skipped'][0] ?? 0) + 1;
        }
        return !$isLeftOut || $frame['running'] !== null;
    }

    /** @param array<string, mixed> $variables */
    public static function begin(int $call, int $index, array $variables, ?object $receiver): void
    {
        $frame = &self::$kept[$call];
        $statement = $frame['table']['statements'][$index];
        $variables += ['this' => $receiver];
        self::close($call, $frame, $variables);
        if ($frame['left'] !== null) {
            return;
        }
        $events = self::skips($call, $frame);
        if (!$statement['joins'] || $statement['line'] !== $frame['line']) {
            $events[] = [$call, $frame['line'] = $statement['line']];
            self::count();
        }
        [$frame['running'], $frame['raised'], $frame['visited'][$index]] = [$statement, null, true];
        foreach ($statement['reads'] as $path) {
            $found = Paths::follow($path, $variables);
            if ($found !== null && ($value = Preview::recorded($found[0])) !== ($frame['seen'][$path['text']] ?? null)) {
                $events[] = ['read', $call, $path['text'], $found[1], $found[2], $frame['seen'][$path['text']] = $value];
            } elseif ($found === null && isset($frame['seen'][$path['text']])) {
                unset($frame['seen'][$path['text']]);
                $events[] = ['read', $call, $path['text'], 0, '', ''];
            }
        }
        EventFile::write($events);
    }

    public static function result(int $call, mixed $value, ?string $text = null): void
    {
        if (isset(self::$kept[$call])) {
            self::$kept[$call]['ending'] = ['return', $text ?? Preview::recorded($value), self::$kept[$call]['line']];
        }
    }

    public static function yielded(int $call, mixed $value): void
    {
        if (isset(self::$kept[$call]) && self::$kept[$call]['left'] === null) {
            EventFile::write([['yield', $call, Preview::recorded($value)]]);
        }
    }

    public static function raised(int $call, \Throwable $error, bool $endsCall): void
    {
        if (!isset(self::$kept[$call])) {
            return;
        }
        $frame = &self::$kept[$call];
        $text = $frame['raised'] = Preview::error($error);
        EventFile::write([...self::catchUp($call, $frame), ['raise', $call, $text]]);
        if ($endsCall) {
            $frame['ending'] = ['throw', $text];
        }
    }

    /** @param array<string, mixed> $variables */
    public static function end(int $call, array $variables, ?object $receiver): void
    {
        $frame = self::$kept[$call] ?? null;
        if ($frame !== null) {
            unset(self::$kept[$call]);
            self::close($call, $frame, $variables + ['this' => $receiver]);
            // A `finally` may have run since the `return`, to which the result belongs.
            $line = $frame['ending'][2] ?? 0;
            $resumption = $line !== 0 && $line !== $frame['line'] ? [['resume', $call, $line]] : [];
            EventFile::write([...self::catchUp($call, $frame), ...$resumption, [$frame['ending'][0], $call, $frame['ending'][1]]]);
        }
    }

    /**
     * Writes what the running statement has changed.
     *
     * @param array<string, mixed> $frame
     * @param array<string, mixed> $variables
     */
    private static function close(int $call, array &$frame, array $variables): void
    {
        [$statement, $frame['running'], $events] = [$frame['running'], null, []];
        foreach ($statement['stores'] ?? [] as $path) {
            $found = Paths::follow($path, $variables);
            if ($found === null) {
                continue;
            }
            $before = $frame['seen'][$path['text']] ?? null;
            $isCertain = $path['certain'] && $frame['raised'] === null;
            if (!$isCertain && is_object($found[0]) && (!is_array($before) ? $path['text'] === '$this' : $before[1] === Preview::id($found[0]))) {
                continue;
            }
            $value = $frame['seen'][$path['text']] = Preview::recorded($found[0]);
            if ($isCertain || $value !== $before) {
                $events[] = isset($path['holder'])
                    ? ['write', $call, $path['text'], $found[1], $found[2], $value]
                    : ['set', $call, $path['text'], $value];
            }
        }
        EventFile::write($events);
        if ($statement['check'] ?? false) {
            Tests::checked($frame['raised'] === null);
        }
    }

    /**
     * The running statement must be in the recording, though sampling has left it out.
     *
     * @param array<string, mixed> $frame
     * @return list<list<mixed>>
     */
    private static function catchUp(int $call, array &$frame): array
    {
        if ($frame['left'] === null) {
            return self::skips($call, $frame);
        }
        $frame['skipped'][0]--;
        [$frame['line'], $frame['left']] = [$frame['left'], null];
        return [...self::skips($call, $frame), [$call, $frame['line']]];
    }

    /**
     * @param array<string, mixed> $frame
     * @return list<list<mixed>>
     */
    private static function skips(int $call, array &$frame): array
    {
        $events = [];
        foreach (array_filter($frame['skipped']) as $function => $count) {
            $events[] = ['skipped', $call, $function, $count];
        }
        $frame['skipped'] = [];
        return $events;
    }

    /** Each time that a further quarter of the limit is used, the samples thin out, to last until the failure. */
    private static function count(): void
    {
        if (++self::$steps < self::$limits['steps']) {
            return;
        }
        self::$steps -= intdiv(self::$limits['steps'], 4);
        if (self::$sampling) {
            self::$limits['sampledCalls'] = max(intdiv(self::$limits['sampledCalls'], 5), 1);
            self::$limits['sampledLines'] = max(intdiv(self::$limits['sampledLines'], 3), 1);
        } else {
            self::$sampling = true;
            EventFile::always('limit', 'steps');
        }
    }
}
