<?php

// The auto_prepend_file of every PHP process of an `explain`. PHP has opened the main script by now, so this file
// runs it, in the global scope, and then exits. The recorder keeps no object: that would change the ids of the
// program's own.

namespace Breakwater\Recorder;

require_once __DIR__ . '/../PhpUnit.php';
require_once __DIR__ . '/EventFile.php';
require_once __DIR__ . '/Preview.php';
require_once __DIR__ . '/Paths.php';
require_once __DIR__ . '/Calls.php';
require_once __DIR__ . '/Steps.php';
require_once __DIR__ . '/Tests.php';
require_once __DIR__ . '/Loader.php';

if (getenv('BREAKWATER_PHP_PREPEND')) {
    require getenv('BREAKWATER_PHP_PREPEND');
}
if (!Tests::start()) {
    return;
}
try {
    require Loader::main();
} catch (\Throwable $__bwError) {
    Tests::uncaught($__bwError);
}
Calls::endMain();
exit;
