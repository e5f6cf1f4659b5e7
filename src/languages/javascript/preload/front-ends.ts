// Node processes that only start others, and run none of the project's code.
const PACKAGE_MANAGERS =
  /[\\/](np[mx]-(cli|prefix)\.js|pnp[mx]\.[cm]?js|yarn(pkg|-[\d.]+)?(\.c?js)?|corepack[\\/]dist[\\/]\w+\.js)$/;
const TSX_LAUNCHER = /[\\/]tsx[\\/]dist[\\/]cli\.[cm]?js$/;

/** `node --test` and `node --watch` only start other processes. */
function onlySupervises(): boolean {
  const has = (pattern: RegExp): boolean => process.execArgv.some((word) => pattern.test(word));
  return (
    has(/^--watch(-path|$)/) || (has(/^--test$/) && !has(/isolation=none$/) && !process.env.NODE_TEST_CONTEXT)
  );
}

export function isPackageManager(script: string): boolean {
  return PACKAGE_MANAGERS.test(script);
}

/** Of this process, which runs `script`. */
export function isFrontEnd(script: string): boolean {
  return isPackageManager(script) || TSX_LAUNCHER.test(script) || onlySupervises();
}
