// Which language `make test` or a script runs, when neither its name nor a breakpoint says.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import type { Invocation, Language } from '../languages/language.js';
import { commandName, findExecutable, readHead } from '../languages/shared/executables.js';
import { isShell } from '../languages/shared/wrapper-names.js';
import { RECIPE_FILES } from '../languages/shared/wrapper-scripts.js';
import { parseScript } from './command/parse.js';
import { runsNoProjectCode } from './command/vocabulary.js';

const SCRIPT_BYTES = 200_000;
/** How many scripts deep to look for the command that names a language. */
const MAX_DEPTH = 4;
const MAX_FOLDERS = 300;
const NOT_SOURCES = /^(\..*|node_modules|vendor|venv|target|build|dist|docs?|CMakeFiles|__pycache__)$/;

type Recognise = (invocation: Invocation) => Language | undefined;

/** The language of the last command in its recipe or script that has one. */
export function languageOfScript(
  invocation: Invocation,
  recognise: Recognise,
  depth = 0,
): Language | undefined {
  if (depth > MAX_DEPTH) return undefined;
  for (const { words } of parseScript(scriptOf(invocation)).commands.reverse()) {
    const [name, ...args] = words;
    if (name === undefined || runsNoProjectCode(words)) continue;
    const inner: Invocation = { ...invocation, argv: [name, ...args.map((word) => word ?? '')] };
    const language = recognise(inner) ?? languageOfScript(inner, recognise, depth + 1);
    if (language) return language;
  }
  return undefined;
}

function scriptOf({ argv: [program, ...args], cwd, env }: Invocation): string {
  const read = (file: string): string => readHead(path.resolve(cwd, file), SCRIPT_BYTES).toString();
  const operand = args.find((word) => !word.startsWith('-') && !word.includes('='));
  const files = RECIPE_FILES[commandName(program)];
  if (files) {
    const valueOf = (option: string): string | undefined => args[args.indexOf(option) + 1 || args.length];
    const [folder = '.', file] = [valueOf('-C'), valueOf('-f')];
    const text = (file ? [file] : files).map((name) => read(path.join(folder, name))).find(Boolean);
    return recipeOf(text ?? '', args);
  }
  if (isShell(program))
    return args.some((word) => /^-\w*c$/.test(word)) ? (operand ?? '') : read(operand ?? '');
  const text = read(findExecutable(program, { cwd, env }) ?? '');
  return /^#!.*sh\b/.test(text) ? text : '';
}

/** The commands of the rule that `args` name, else of the first, with the file's plain variables filled in. */
function recipeOf(file: string, args: string[]): string {
  const text = file.replaceAll('\r', '');
  const rules = [...text.matchAll(/^@?(\w[\w-]*)[^:=\n]*:(?!=).*\n((?:[ \t].*\n?)*)/gm)];
  const [, , recipe = ''] = rules.findLast(([, name = '']) => args.includes(name)) ?? rules[0] ?? [];
  const variables = [...text.matchAll(/^(\w+) *[:?]?= *(.*)/gm)];
  return recipe
    .replace(/\$[({](\w+)[)}]/g, (_, name) => variables.find((match) => match[1] === name)?.[2] ?? '')
    .replace(/^\s*[@+-]+/gm, '');
}

/** The language with the most source files, of those nearest to the top of `root`. */
export function languageOfSources(root: string, languages: Language[]): Language | undefined {
  const counts = new Map<Language, number>();
  const folders = [root];
  for (const [index, folder] of folders.entries()) {
    if (index === MAX_FOLDERS) break;
    for (const entry of entriesOf(folder)) {
      const language = languages.find(({ extensions }) => extensions.includes(path.extname(entry.name)));
      if (entry.isDirectory() && !NOT_SOURCES.test(entry.name)) folders.push(path.join(folder, entry.name));
      else if (language) counts.set(language, (counts.get(language) ?? 0) + 1);
    }
  }
  return [...counts].sort(([, one], [, other]) => other - one)[0]?.[0];
}

function entriesOf(folder: string): { name: string; isDirectory(): boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
