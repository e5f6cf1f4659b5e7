<?php

declare(strict_types=1);

namespace Breakwater\Recorder;

/**
 * Gives PHP the rewritten text of a file in place of the file. Each `include` is rewritten to name this stream
 * wrapper where that is needed, so nothing else that the program opens passes through it.
 */
final class Loader
{
    private const SCHEME = 'breakwater';
    /** A library's file is rewritten only if it may include others. */
    private const INCLUDES = '~^(?![ \t]*(?:\*|//|/\*)).*?(?<![\w$>\'"-])(?:include|require)(?:_once)?[\s(\'"$]~mi';
    private const TEST_CASE = '/Framework/TestCase.php';

    /** @var list<string> */
    public static array $roots;
    /** @var array<string, string|null> The text to run, by path, or null for the file itself. */
    private static array $texts = [];
    /** @var array<string, true> */
    private static array $own = [];
    private static string $main = '';

    /** @var resource|null PHP sets it. */
    public $context;
    private string $rest = '';

    public static function main(): string
    {
        stream_wrapper_register(self::SCHEME, self::class);
        self::$main = (string) realpath($_SERVER['SCRIPT_FILENAME']);
        return self::path('', self::$main);
    }

    public static function isOwn(string $file): bool
    {
        return isset(self::$own[$file]);
    }

    public static function mark(): int
    {
        return Calls::$current;
    }

    public static function done(int $includer, mixed $result): mixed
    {
        Calls::included($includer);
        return $result;
    }

    /** What an `include` in `$folder` is to open for `$given`. */
    public static function path(string $folder, mixed $given): mixed
    {
        $file = is_string($given) && $given !== '' && !str_contains($given, "\0") ? self::resolve($folder, $given) : null;
        if ($file === null) {
            return $given;
        }
        if (!array_key_exists($file, self::$texts)) {
            self::$texts[$file] = self::rewritten($file);
        }
        return self::$texts[$file] === null ? $given : self::SCHEME . "://$file";
    }

    public function stream_open(string $url, string $mode, int $options, ?string &$opened): bool
    {
        // PHP takes this for `__FILE__`, and for `include_once`.
        $opened = substr($url, strlen(self::SCHEME . '://'));
        $this->rest = self::$texts[$opened];
        return true;
    }

    public function stream_read(int $count): string
    {
        [$part, $this->rest] = [substr($this->rest, 0, $count), substr($this->rest, $count)];
        return $part;
    }

    public function stream_eof(): bool
    {
        return $this->rest === '';
    }

    /** @return array<string, int> */
    public function stream_stat(): array
    {
        return [];
    }

    public function stream_set_option(): bool
    {
        return false;
    }

    private static function resolve(string $folder, string $given): ?string
    {
        if (str_contains($given, '://')) {
            return str_starts_with($given, 'phar://') && !str_contains($given, '/../') && is_file($given) ? $given : null;
        }
        $file = stream_resolve_include_path($given);
        // Last of all, PHP looks beside the file that asks, which for that function is this one.
        if ($file === false || dirname($file) === __DIR__) {
            $file = preg_match('~^\.{0,2}/~', $given) ? false : realpath("$folder/$given");
        }
        return $file !== false && is_file($file) && is_readable($file) ? $file : null;
    }

    private static function rewritten(string $file): ?string
    {
        $source = (string) file_get_contents($file);
        if (preg_match('~^namespace PHPUnit\\\\TextUI;~m', $source)) {
            Tests::runnerLoaded();
        }
        // An archive's data follows its code, and stays where it is.
        $end = preg_match('~^__HALT_COMPILER\(\);( \?>\r?\n)?~mi', $source, $halt, PREG_OFFSET_CAPTURE) ? $halt[0][1] + strlen($halt[0][0]) : null;
        $source = $end === null ? $source : str_replace('__COMPILER_HALT_OFFSET__', (string) $end, substr($source, 0, $end));
        if (!self::mayBeOwn($file) && !str_ends_with($file, self::TEST_CASE) && !preg_match(self::INCLUDES, $source)) {
            return null;
        }
        $reply = self::ask($file, $source);
        $text = isset($reply['source']) ? base64_decode($reply['source']) : null;
        $note = $reply['note'] ?? null;
        if ($text !== null && !self::parses($text)) {
            [$text, $note] = [null, "$file was not recorded: its syntax is not understood."];
        }
        // PHP itself reports an error in the file.
        if ($note !== null && self::parses($source)) {
            EventFile::always('note', $note);
        }
        foreach ($text === null ? [] : $reply['functions'] ?? [] as $index => $table) {
            if ($index === 0) {
                self::$own[$file] = true;
                $table['described'] = ($file === self::$main ? ['kind' => 'main', 'name' => '<main>'] : ['kind' => 'import']) + $table['described'];
            }
            Calls::$functions[$table['id']] = $table;
        }
        return $text;
    }

    private static function mayBeOwn(string $file): bool
    {
        foreach (self::$roots as $root) {
            if (str_starts_with($file, $root) && !str_contains(substr($file, strlen($root)), '/vendor/')) {
                return true;
            }
        }
        return false;
    }

    /** @return array<string, mixed> The `Rewritten` of recorder/record.ts. */
    private static function ask(string $file, string $source): array
    {
        $socket = (string) getenv('BREAKWATER_PHP_SOCKET');
        $stream = file_exists($socket) ? @stream_socket_client("unix://$socket") : false;
        if ($stream === false) {
            return ['note' => "$file was not recorded: the recorder could not be reached."];
        }
        fwrite($stream, base64_encode($file) . ' ' . base64_encode($source) . "\n");
        return json_decode((string) stream_get_contents($stream), true) ?? [];
    }

    private static function parses(string $code): bool
    {
        try {
            return !function_exists('token_get_all') || @token_get_all($code, TOKEN_PARSE);
        } catch (\CompileError) {
            return false;
        }
    }
}
