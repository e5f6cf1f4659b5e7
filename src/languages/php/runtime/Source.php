<?php

declare(strict_types=1);

namespace Breakwater;

/**
 * What the tokens of a file say about its imports and its try blocks. It keeps no object, since that would change
 * the ids of the program's own, which var_dump prints.
 */
final class Source
{
    /**
     * By file: its namespace and use statements as code, and each try block's first line, last line and caught types.
     *
     * @var array<string, array{imports: string, tries: list<array{int, int, list<string>}>}>
     */
    private static array $facts = [];

    public static function imports(string $file): string
    {
        return self::factsOf($file)['imports'];
    }

    public static function catches(string $file, string $class, int $line): bool
    {
        ['imports' => $imports, 'tries' => $tries] = self::factsOf($file);
        foreach ($tries as [$first, $last, $types]) {
            foreach ($line >= $first && $line <= $last ? $types : [] as $type) {
                // PHP itself resolves the name, without loading the class.
                if (is_a($class, eval("$imports return $type::class;"), true)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** @return array{imports: string, tries: list<array{int, int, list<string>}>} */
    private static function factsOf(string $file): array
    {
        if (!isset(self::$facts[$file])) {
            $readable = class_exists(\PhpToken::class, false) && !str_starts_with($file, 'xdebug://') && @is_file($file);
            $tokens = $readable ? \PhpToken::tokenize((string) file_get_contents($file)) : [];
            self::$facts[$file] = self::read(array_values(array_filter($tokens, [self::class, 'isCode'])));
            // PHP hands out the id that was freed last, so freeing these backwards restores the order.
            while (array_pop($tokens));
        }
        return self::$facts[$file];
    }

    private static function isCode(\PhpToken $token): bool
    {
        return !$token->isIgnorable();
    }

    /**
     * @param list<\PhpToken> $tokens
     * @return array{imports: string, tries: list<array{int, int, list<string>}>}
     */
    private static function read(array $tokens): array
    {
        $imports = '';
        $tries = [];
        $depth = 0;
        foreach ($tokens as $at => $token) {
            $depth += self::nesting($token);
            $next = $tokens[$at + 1] ?? $token;
            if ($token->is(T_TRY) && $next->is('{')) {
                $tries[] = self::readTry($tokens, $at);
            } elseif ($depth === 0 && $token->is(T_NAMESPACE) && !$next->is('{')) {
                $imports = "namespace $next->text;";
            } elseif ($depth === 0 && $token->is(T_USE) && !$next->is('(')) {
                $imports .= implode(' ', array_slice($tokens, $at, self::find($tokens, $at, ';') - $at)) . ';';
            }
        }
        return ['imports' => $imports, 'tries' => $tries];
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
