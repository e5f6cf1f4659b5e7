// The scripts and makefiles behind a wrapper. A process that they start without a language's variable never
// connects, so their text is the only sign of it.
import path from 'node:path';
import { commandName, readHead } from './executables.js';

/** The files that a task runner reads, in the order in which it looks for them. */
export const RECIPE_FILES: Record<string, string[] | undefined> = {
  make: ['GNUmakefile', 'makefile', 'Makefile'],
  just: ['justfile', 'Justfile', '.justfile'],
};
const SCRIPT_BYTES = 200_000;
const MAX_SCRIPTS = 30;
/** Each may cost a look for a file. */
const MAX_WORDS = 2000;
const SCRIPT_NAME = /(\.(sh|bash|mk|just)|[Mm]akefile|[Jj]ustfile|\.env)$/;

/** The command's own words, and the text of each script that they lead to by name, without comments. */
export function scriptsBehind(argv: readonly string[], cwd: string): string {
  const texts = [{ text: argv.join(' '), folder: cwd }];
  const seen = new Set<string>();
  for (const { text, folder } of texts) {
    for (const file of filesNamed(text, new Set([cwd, folder]))) {
      if (seen.has(file) || seen.size >= MAX_WORDS || texts.length > MAX_SCRIPTS) continue;
      seen.add(file);
      const script = readScript(file);
      if (script) texts.push({ text: script, folder: path.dirname(file) });
    }
  }
  return texts.map(({ text }) => text).join('\n');
}

export function wordsOf(text: string): string[] {
  return [...new Set(text.match(/[\w./+@-]+/g))].slice(0, MAX_WORDS);
}

/** Whether the text may drop the variable, or set it without its old value. */
export function replaces(text: string, variable: string): boolean {
  const assigns = `\\b${variable} *:*=(?!.*(\\$[{(]?|env\\w*\\(['"])${variable})`;
  const drops = `\\b(unset|unexport|env .*-u)\\b.*\\b${variable}\\b|\\benv +(-i|-|--ignore-environment)\\s`;
  return new RegExp(`${assigns}|${drops}`).test(text);
}

/** As a clause, for the first of these variables that the scripts replace. */
export function whyNotJoining(scripts: string, variables: string[]): string | undefined {
  const variable = variables.find((each) => replaces(scripts, each));
  return (
    variable &&
    `a script replaces ${variable}, so a process may have run without the debugger (keep $${variable} in its value)`
  );
}

function filesNamed(text: string, folders: Set<string>): string[] {
  const words = wordsOf(text);
  const recipes = words.flatMap((word) => {
    const name = word === 'MAKE' ? 'make' : commandName(word);
    if (['npm', 'pnpm', 'yarn'].includes(name)) return ['package.json'];
    return name === 'tox' ? ['tox.ini'] : (RECIPE_FILES[name] ?? []);
  });
  const subfolders = [...text.matchAll(/(?:-C|\bcd) +([\w./-]+)/g)].map(([, name = '']) => name);
  // In "$(dirname "$0")/test.sh" or $(ROOT)/test.sh, a variable stands before the slash.
  const paths = words
    .filter((word) => word.includes('/') || SCRIPT_NAME.test(word) || text.includes(`sh ${word}`))
    .flatMap((word) => [word, word.replace(/^\w*\//, '')]);
  return [...folders].flatMap((folder) =>
    ['.', ...subfolders].flatMap((sub) =>
      [...recipes, ...paths].map((name) => path.resolve(folder, sub, name)),
    ),
  );
}

function readScript(file: string): string {
  if (path.basename(file) === 'package.json')
    return (
      /"scripts"\s*:\s*\{("(\\.|[^"\\])*"|[^"}])*/.exec(readHead(file, SCRIPT_BYTES).toString())?.[0] ?? ''
    );
  const isToxFile = path.basename(file) === 'tox.ini';
  if (!isToxFile && !SCRIPT_NAME.test(file) && !/^#!.*sh\b/.test(readHead(file, 80).toString())) return '';
  const text = readHead(file, SCRIPT_BYTES)
    .toString()
    .replace(/^\s*#.*/gm, '');
  // What tox itself sets is put right as it starts each command.
  return isToxFile ? text.replace(/^(set_?env *=)?\s*[A-Z_]+ *=.*/gm, '') : text;
}
