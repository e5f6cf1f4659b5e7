// The scripts and makefiles behind a wrapper. A process that they start without a language's variable never
// connects, so their text is the only sign of it.
import path from 'node:path';
import type { Environment } from '../../protocol/messages.js';
import { clip } from '../../support/text.js';
import { computedCommand } from './computed-commands.js';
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
const NO_SHELL_SCRIPT = /(\.(mk|just|env|ini|json)|[Mm]akefile|[Jj]ustfile)$/;
/** Such a file is a script whatever its name and first line. */
const GIVEN_AS_SCRIPT =
  /(?:\b(?:ba|da|z)?sh(?: +-[abd-z]+)*|(?:^|[;&])\s*(?:source|\.|-?include)|\bmake\b.* -f) +["']?([^\s;"']+)/gm;

export interface Scripts {
  /** The command's own words, and the text of each script that they lead to by name, without comments. */
  text: string;
  /** What they may run beyond that, as a clause. */
  unread: string | undefined;
  /** The name of a shell script of the command's own that has Windows line ends. */
  withCrlf?: string;
}

export function scriptsBehind(argv: readonly string[], cwd: string, env: Environment = {}): Scripts {
  const texts = [{ text: argv.join(' '), folder: cwd }];
  const seen = new Set<string>();
  const read = new Set<string>();
  let withCrlf: string | undefined;
  const isFull = (): boolean => seen.size >= MAX_WORDS || texts.length > MAX_SCRIPTS;
  for (const [index, { text, folder }] of texts.entries()) {
    if (isFull()) break;
    const expanded = text
      .match(/\$\S+/g)
      ?.join(' ')
      .replace(/\$[({]?(\w+)[)}]?/g, (whole, name: string) => env[name] ?? whole);
    const given = [...text.matchAll(GIVEN_AS_SCRIPT)].map(([, name = '']) => path.basename(name));
    for (const file of filesNamed(`${text}\n${expanded ?? ''}`, given, new Set([cwd, folder]))) {
      if (seen.has(file) || isFull()) continue;
      seen.add(file);
      const script = readScript(file, given);
      if (!script) continue;
      texts.push({ text: script, folder: path.dirname(file) });
      read.add(path.basename(file));
      if (index === 0 && script.includes('\r\n') && !NO_SHELL_SCRIPT.test(file))
        withCrlf ??= path.basename(file);
    }
  }
  const text = texts.map((each) => each.text).join('\n');
  const unread = isFull() ? 'the command leads to more scripts than Breakwater reads' : whyUnread(text, read);
  return { text, unread, withCrlf };
}

/** `read` has the names of the files that were. */
function whyUnread(text: string, read: Set<string>): string | undefined {
  const notFound = text
    .match(/(?<![\w$*{}./-])[\w$*{}./-]+\.(ba)?sh(?![\w./-])/g)
    ?.find((name) => !read.has(path.basename(name)));
  const name = notFound ?? computedCommand(text);
  return name && `a script names "${clip(name, 40)}", which could not be read before the run`;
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

/** As a clause: the scripts replace one of these variables, or not all of them could be read. */
export function whyNotJoining(
  { text, unread }: Scripts,
  variables: [string, ...string[]],
): string | undefined {
  const variable = variables.find((each) => replaces(text, each));
  if (variable === undefined)
    return unread && `${unread}, so a process may have lost ${variables[0]} and run without the debugger`;
  return `a script replaces ${variable}, so a process may have run without the debugger (keep $${variable} in its value)`;
}

function filesNamed(text: string, given: string[], folders: Set<string>): string[] {
  const words = wordsOf(text);
  const recipes = words.flatMap((word) => {
    const name = word === 'MAKE' ? 'make' : commandName(word);
    if (['npm', 'pnpm', 'yarn'].includes(name)) return ['package.json'];
    return name === 'tox' ? ['tox.ini'] : (RECIPE_FILES[name] ?? []);
  });
  const subfolders = [...text.matchAll(/(?:-C|\bcd) +([\w./-]+)/g)].map(([, name = '']) => name);
  // In "$(dirname "$0")/test.sh" or $(ROOT)/test.sh, a variable stands before the slash.
  const paths = words
    .filter((word) => word.includes('/') || SCRIPT_NAME.test(word) || given.includes(word))
    .flatMap((word) => [word, word.replace(/^\w*\//, '')]);
  return [...folders].flatMap((folder) =>
    ['.', ...subfolders].flatMap((sub) =>
      [...recipes, ...paths].map((name) => path.resolve(folder, sub, name)),
    ),
  );
}

function readScript(file: string, given: string[]): string {
  if (path.basename(file) === 'package.json')
    return (
      /"scripts"\s*:\s*\{("(\\.|[^"\\])*"|[^"}])*/.exec(readHead(file, SCRIPT_BYTES).toString())?.[0] ?? ''
    );
  const isToxFile = path.basename(file) === 'tox.ini';
  const isKnown = isToxFile || SCRIPT_NAME.test(file) || given.includes(path.basename(file));
  if (!isKnown && !/^\uFEFF?#!.*sh\b/.test(readHead(file, 80).toString())) return '';
  const text = readHead(file, SCRIPT_BYTES)
    .toString()
    .replace(/^\s*#.*/gm, '');
  // What tox itself sets is put right as it starts each command.
  return isToxFile ? text.replace(/^(set_?env *=)?\s*[A-Z_]+ *=.*/gm, '') : text;
}
