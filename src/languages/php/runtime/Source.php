<?php

declare(strict_types=1);

namespace Breakwater;

/** What the tokens of one file say about its imports and its try blocks. */
final class Source
{
    /** @var array<string, self> */
    private static array $read = [];

    /** Its namespace and use statements, as code. */
    public string $imports = '';
    /** @var list<array{int, int, list<string>}> Each try block's first and last line, and the types it catches. */
    private array $tries = [];

    public static function of(string $file): self
    {
        if (!isset(self::$read[$file])) {
            $readable = class_exists(\PhpToken::class, false) && !str_starts_with($file, 'xdebug://') && @is_file($file);
            $tokens = $readable ? \PhpToken::tokenize((string) file_get_contents($file)) : [];
            self::$read[$file] = new self(array_values(array_filter($tokens, fn ($token) => !$token->isIgnorable())));
        }
        return self::$read[$file];
    }

    /** @param list<\PhpToken> $tokens */
    private function __construct(array $tokens)
    {
        $depth = 0;
        foreach ($tokens as $at => $token) {
            $depth += self::nesting($token);
            $next = $tokens[$at + 1] ?? $token;
            if ($token->is(T_TRY) && $next->is('{')) {
                $this->tries[] = self::readTry($tokens, $at);
            } elseif ($depth === 0 && $token->is(T_NAMESPACE) && !$next->is('{')) {
                $this->imports = "namespace $next->text;";
            } elseif ($depth === 0 && $token->is(T_USE) && !$next->is('(')) {
                $this->imports .= implode(' ', array_slice($tokens, $at, self::find($tokens, $at, ';') - $at)) . ';';
            }
        }
    }

    public function catches(string $class, int $line): bool
    {
        foreach ($this->tries as [$first, $last, $types]) {
            foreach ($line >= $first && $line <= $last ? $types : [] as $type) {
                // PHP itself resolves the name, without loading the class.
                if (is_a($class, eval("$this->imports return $type::class;"), true)) {
                    return true;
                }
            }
        }
        return false;
    }

    /**
     * @param list<\PhpToken> $tokens
     * @return array{int, int, list<string>}
     */
    private static function readTry(array $tokens, int $at): array
    {
        $end = self::blockEnd($tokens, $at + 1);
        $last = $tokens[$end - 1]->line;
        $types = [];
        while (($tokens[$end + 1] ?? null)?->is(T_CATCH)) {
            $close = self::find($tokens, $end, ')');
            foreach (array_slice($tokens, $end + 3, $close - $end - 3) as $token) {
                if (!$token->is(['|', T_VARIABLE])) {
                    $types[] = $token->text;
                }
            }
            $end = self::blockEnd($tokens, $close + 1);
        }
        return [$tokens[$at]->line, $last, $types];
    }

    /** @param list<\PhpToken> $tokens */
    private static function blockEnd(array $tokens, int $at): int
    {
        for ($depth = 0; isset($tokens[$at]) && ($depth += self::nesting($tokens[$at])) > 0; $at++);
        return $at;
    }

    /** @param list<\PhpToken> $tokens */
    private static function find(array $tokens, int $at, string $text): int
    {
        for (; isset($tokens[$at]) && !$tokens[$at]->is($text); $at++);
        return $at;
    }

    private static function nesting(\PhpToken $token): int
    {
        return $token->is([ord('{'), T_CURLY_OPEN, T_DOLLAR_OPEN_CURLY_BRACES]) ? 1 : ($token->is(ord('}')) ? -1 : 0);
    }
}
