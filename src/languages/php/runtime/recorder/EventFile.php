<?php

declare(strict_types=1);

namespace Breakwater\Recorder;

/** This process's file of events. Nothing is buffered, so it is whole after a hang or a kill. */
final class EventFile
{
    public const JSON = JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE;
    private const MEASURE_BYTES = 1 << 20;

    public static bool $full = false;
    public static int $pid = 0;
    /** @var resource|false */
    private static $file = false;
    private static string $folder;
    private static int $maxBytes;
    private static int $unmeasured = 0;

    public static function open(string $folder, int $maxBytes): void
    {
        [self::$folder, self::$maxBytes, self::$pid] = [$folder, $maxBytes, getmypid()];
        self::$file = is_dir($folder) ? fopen("$folder/" . self::$pid . '-' . hrtime(true) . '.jsonl', 'abe') : false;
        $parent = function_exists('posix_getppid') ? posix_getppid() : 0;
        $command = implode(' ', $_SERVER['argv'] ?? []);
        self::always('process', ['version' => 1, 'pid' => self::$pid, 'parent' => $parent, 'at' => self::now(), 'command' => $command]);
    }

    public static function reopen(): void
    {
        self::open(self::$folder, self::$maxBytes);
    }

    public static function now(): float
    {
        return microtime(true) * 1000;
    }

    /** @param list<list<mixed>> $events They are dropped once the folder is full. */
    public static function write(array $events): void
    {
        if (self::$full || $events === []) {
            return;
        }
        $lines = '';
        foreach ($events as $event) {
            $lines .= json_encode($event, self::JSON) . "\n";
        }
        self::append($lines);
        if ((self::$unmeasured += strlen($lines)) > self::MEASURE_BYTES) {
            self::measure();
        }
    }

    public static function always(mixed ...$event): void
    {
        self::append(json_encode($event, self::JSON) . "\n");
    }

    private static function append(string $lines): void
    {
        if (is_resource(self::$file)) {
            @fwrite(self::$file, $lines);
        }
    }

    private static function measure(): void
    {
        self::$unmeasured = 0;
        clearstatcache();
        if (array_sum(array_map('filesize', glob(self::$folder . '/*.jsonl') ?: [])) + 2 * self::MEASURE_BYTES > self::$maxBytes) {
            self::$full = true;
            self::always('limit', 'bytes');
        }
    }
}
