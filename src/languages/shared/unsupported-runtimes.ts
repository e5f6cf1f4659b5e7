// Runtimes that people will try, and that no built-in language can debug.
import path from 'node:path';
import type { Invocation } from '../language.js';
import { commandName, findExecutable, shebang } from './executables.js';

const USE_NODE =
  'Run the program with node or tsx, or declare a DAP debugger for it (docs/languages/custom.md).';
const DOTNET =
  '.NET is not supported out of the box, and "dotnet run" and "dotnet test" start the program as a child, out of ' +
  'a debugger\'s reach. Install netcoredbg, declare it in adapters.json with the recipe under ".NET" in ' +
  'docs/languages/custom.md, run "dotnet build", and launch "dotnet bin/Debug/FRAMEWORK/APP.dll".';

/** Why the command cannot be debugged, and what to do instead. Undefined for any other command. */
export function whyUnsupported(invocation: Invocation): string | undefined {
  const [command, ...args] = invocation.argv;
  const file = findExecutable(command, invocation);
  const interpreter = file === undefined ? undefined : shebang(file)?.[0];
  const names = [command, interpreter ?? ''].map(commandName);
  if (names.includes('dotnet')) return DOTNET;
  if (names.includes('deno')) return `Deno is not supported. ${USE_NODE}`;
  if (names.includes('bun') && !runsPackageScript(args)) return `Bun is not supported. ${USE_NODE}`;
  return undefined;
}

/** `bun run test` and `bun x vitest` use Bun as a package manager, and may well start Node. */
function runsPackageScript([action, name = '']: string[]): boolean {
  return (
    (action === 'run' || action === 'x') &&
    !name.startsWith('-') &&
    !/^\.[cm]?[jt]sx?$/.test(path.extname(name))
  );
}
