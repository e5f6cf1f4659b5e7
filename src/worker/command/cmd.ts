// On Windows, a line that is more than a plain command runs in cmd.exe, by its rules.
import type { SpawnSpec } from '../../languages/language.js';
import type { Lookup } from '../../languages/shared/executables.js';
import { badInput } from '../../protocol/errors.js';

/** What other shells have, and cmd.exe would pass on as text or misread. Each comes with what to do instead. */
const NOT_OF_CMD: [pattern: RegExp, what: string, instead: string][] = [
  [
    /\$env:\w+|(?<=^|[&|(])\s*(export +)?\w+=\S*/i,
    'that way to set a variable',
    'Give env, or write set "NAME=value" &&',
  ],
  [/\$[\w({]+|`/, 'expansion with $ or `', 'Write the value out, or use %NAME%'],
  [/'[^']*'?/, 'single quotes', 'Use double quotes'],
  [/[;\n]/, '; or line break between commands', 'Use &&, and put a value that holds ; in double quotes'],
  [/\/dev\/null/, '/dev/null', 'Use nul'],
  [/<[<(]/, '<< or <(', 'Give stdin, or a file'],
];

export function cmdCommand(line: string, { cwd, env }: Lookup): SpawnSpec {
  const file = env.COMSPEC ?? process.env.COMSPEC ?? 'cmd.exe';
  // With /s, cmd.exe takes off the outer quotes and leaves the others alone.
  return { file, args: ['/d', '/s', '/c', `"${line.trim()}"`], windowsVerbatimArguments: true, cwd, env };
}

export function requireCmdSyntax(line: string): void {
  const unquoted = line.trim().replace(/"[^"]*"/g, '""');
  for (const [pattern, what, instead] of NOT_OF_CMD) {
    if (pattern.test(unquoted))
      throw badInput(`On Windows this line runs in cmd.exe, which does not have ${what}. ${instead}.`);
  }
}
