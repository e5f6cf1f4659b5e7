import type { Invocation } from '../language.js';
import { commandName, findExecutable, shebang } from '../shared/executables.js';
import { installCommand } from '../shared/install-hint.js';

export const EXTENSIONS = ['.js', '.mjs', '.cjs', '.jsx', '.ts', '.mts', '.cts', '.tsx'];
export const INSTALL_NODE = installCommand({
  apt: 'nodejs npm',
  dnf: 'nodejs',
  brew: 'node',
  winget: 'OpenJS.NodeJS.LTS',
});

const TOOLS = /^(np[mx]|pnp[mx]|yarn|corepack|tsx|ts-node(-esm)?|vitest|vite-node|jest|mocha|ava|nodemon)$/;

export function isNode(command: string): boolean {
  return /^node(js)?-?\d*$/.test(commandName(command));
}

/** Whether a file belongs to one of the tools that exist to run the user's code. */
export function isInRunner(file: string): boolean {
  const packageName = /.*node_modules[\\/]([^\\/]+)/.exec(file)?.[1];
  return TOOLS.test(packageName?.replace(/-cli$/, '') ?? '');
}

export function recognises(invocation: Invocation): boolean {
  const [command] = invocation.argv;
  const known = (word: string): boolean => isNode(word) || TOOLS.test(commandName(word));
  if (known(command) || EXTENSIONS.some((extension) => command.toLowerCase().endsWith(extension)))
    return true;
  const file = findExecutable(command, invocation);
  // pnpm's bins are shell scripts.
  return (
    file !== undefined && (known(shebang(file)?.[0] ?? '') || /[\\/]node_modules[\\/]\.bin[\\/]/.test(file))
  );
}
