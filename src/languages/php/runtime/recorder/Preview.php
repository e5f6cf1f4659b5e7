<?php

declare(strict_types=1);

namespace Breakwater\Recorder;

/** A value's text, made without any of the program's methods, at a cost that does not grow with its size. */
final class Preview
{
    private const NESTING = 3;
    /** What a cut value needs to say its true size. */
    private const SUFFIX_CHARS = 40;
    /** How to show an instance of each type. Any other is shown by its properties. */
    private const TYPES = [
        \Closure::class => 'opaque',
        \Generator::class => 'opaque',
        \UnitEnum::class => 'enumCase',
        \Throwable::class => 'error',
        \SplObjectStorage::class => 'opaque',
        \SplDoublyLinkedList::class => 'opaque',
        \SplHeap::class => 'opaque',
        \SplPriorityQueue::class => 'opaque',
        \WeakMap::class => 'opaque',
        'PHPUnit\Framework\TestCase' => 'opaque',
    ];

    public static int $chars = 160;
    /** @var array<string, string> */
    private static array $forms = [];
    /** @var array<int, array{int, string}> By PHP's own id, which it gives out again: our number, and the class. */
    private static array $ids = [];
    private static int $lastId = 0;

    /** @return string|array{string, int} A `RecordedValue`. */
    public static function recorded(mixed $value): string|array
    {
        $text = self::of($value, self::$chars - self::SUFFIX_CHARS);
        return is_object($value) ? [$text, self::id($value)] : $text;
    }

    public static function id(object $object, bool $isNew = false): int
    {
        $own = spl_object_id($object);
        if ($isNew || (self::$ids[$own][1] ?? null) !== $object::class) {
            self::$ids[$own] = [++self::$lastId, $object::class];
        }
        return self::$ids[$own][0];
    }

    public static function error(\Throwable $error, int $room = 120): string
    {
        $message = (string) $error->getMessage();
        return self::name($error) . ': ' . strtr(substr($message, 0, $room), "\n", ' ') . (strlen($message) > $room ? '…' : '');
    }

    public static function of(mixed $value, int $room, int $level = 0): string
    {
        return match (true) {
            is_string($value) => self::quoted($value, $room),
            is_int($value) => (string) $value,
            is_array($value) => '[' . self::listing($value, $room, $level, false) . ']',
            is_object($value) => self::{self::$forms[$value::class] ??= self::formOf($value)}($value, $room, $level),
            $value === null => 'null',
            is_scalar($value) => var_export($value, true),
            default => get_debug_type($value),
        };
    }

    private static function formOf(object $value): string
    {
        foreach (self::TYPES as $type => $form) {
            if ($value instanceof $type) {
                return $form;
            }
        }
        return 'properties';
    }

    private static function quoted(string $text, int $room): string
    {
        $end = min($room, strlen($text));
        while ($end > $room - 3 && $end < strlen($text) && (ord($text[$end]) & 0xc0) === 0x80) {
            $end--;
        }
        $shown = substr($text, 0, $end);
        // Bytes that are not UTF-8 are given in octal.
        $literal = json_encode($shown, JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE | JSON_PARTIAL_OUTPUT_ON_ERROR);
        if ($literal === 'null') {
            $literal = '"' . addcslashes($shown, "\0..\37\"\\\177..\377") . '"';
        }
        return $end < strlen($text) ? "{$literal}… (" . strlen($text) . ' bytes)' : $literal;
    }

    private static function name(object $value): string
    {
        $name = explode("\0", $value::class)[0];
        return substr((string) strrchr("\\$name", '\\'), 1);
    }

    private static function opaque(object $value): string
    {
        return self::name($value);
    }

    private static function enumCase(\UnitEnum $value): string
    {
        return self::name($value) . "::$value->name";
    }

    private static function properties(object $value, int $room, int $level): string
    {
        return self::name($value) . ' {' . self::listing((array) $value, $room, $level, true) . '}';
    }

    /** @param array<mixed> $items */
    private static function listing(array $items, int $room, int $level, bool $areProperties): string
    {
        $shown = [];
        $isList = true;
        $most = $level === 0 && count($items) > 1 ? intdiv(self::$chars - self::SUFFIX_CHARS, 2) : $room;
        foreach ($items as $key => $item) {
            if ($room <= 0 || $level >= self::NESTING) {
                break;
            }
            $isList = $isList && $key === count($shown);
            $label = $areProperties ? Paths::unmangled((string) $key) . ': ' : ($isList ? '' : self::of($key, 40) . ' => ');
            $shown[] = $text = $label . self::of($item, max(20, min($room, $most)), $level + 1);
            $room -= strlen($text) + 2;
        }
        if (count($shown) < count($items)) {
            $shown[] = '… (' . count($items) . ' in all)';
        }
        return implode(', ', $shown);
    }
}
