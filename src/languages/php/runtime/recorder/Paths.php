<?php

declare(strict_types=1);

namespace Breakwater\Recorder;

/** Follows a `Path` of recorder/accesses.ts without running `__get` or `offsetGet`. */
final class Paths
{
    /**
     * @param array<string, mixed> $path
     * @param array<string, mixed> $variables With `this`.
     * @return array{mixed, int, string}|null The value, with the `object` and `key` of its event.
     */
    public static function follow(array $path, array $variables): ?array
    {
        if (!isset($path['holder'])) {
            return array_key_exists($path['name'], $variables) ? [$variables[$path['name']], 0, ''] : null;
        }
        $holder = self::follow($path['holder'], $variables)[0] ?? null;
        if (isset($path['name'])) {
            foreach (is_object($holder) ? get_mangled_object_vars($holder) : [] as $name => $value) {
                if (self::unmangled((string) $name) === $path['name']) {
                    return [$value, Preview::id($holder), ".{$path['name']}"];
                }
            }
            return null;
        }
        $key = $path['literal'] ?? self::follow($path['index'], $variables)[0] ?? null;
        if (is_string($holder) && is_int($key) && isset($holder[$key])) {
            return [$holder[$key], 0, ''];
        }
        $found = is_array($holder) && (is_int($key) || is_string($key)) && array_key_exists($key, $holder);
        return $found ? [$holder[$key], 0, '[' . Preview::of($key, 40) . ']'] : null;
    }

    /** PHP puts the class and two NULs before a private or protected property's name. */
    public static function unmangled(string $name): string
    {
        return str_starts_with($name, "\0") ? substr($name, strrpos($name, "\0") + 1) : $name;
    }
}
