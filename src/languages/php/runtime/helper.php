<?php

// Loaded into each script before its first line. Returns whether it can be interrupted, and a name for it.

declare(strict_types=1);

namespace Breakwater;

require_once __DIR__ . '/Source.php';
require_once __DIR__ . '/CatchPredictor.php';
require_once __DIR__ . '/Evaluation.php';
require_once __DIR__ . '/PhpUnit.php';
require_once __DIR__ . '/Failure.php';
require_once __DIR__ . '/Interrupts.php';
require_once __DIR__ . '/waits.php';

return (Interrupts::listen() ? 'yes ' : 'no ') . (isset($_SERVER['REQUEST_METHOD'], $_SERVER['REQUEST_URI'])
    ? $_SERVER['REQUEST_METHOD'] . ' ' . explode('?', $_SERVER['REQUEST_URI'])[0]
    : basename($_SERVER['SCRIPT_NAME'] ?? 'php'));
