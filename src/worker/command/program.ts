// Which command of a line is the program.
import path from 'node:path';
import type { Language } from '../../languages/language.js';
import { findExecutable, type Lookup } from '../../languages/shared/executables.js';
import { isWrapper } from '../../languages/shared/wrapper-names.js';
import type { LanguageChoice } from '../choose-language.js';
import type { Script, SimpleCommand } from './parse.js';
import { folderOf } from './plain.js';
import { runsNoProjectCode } from './vocabulary.js';

/** A command that may run the project's code. */
export interface Candidate {
  command: SimpleCommand;
  language: Language | undefined;
  /** False for a system's tool of which nothing is known, and for what may be a shell function. */
  likely: boolean;
}

export function findCandidates(script: Script, start: Lookup, choice: LanguageChoice): Candidate[] {
  const loadsFunctions = script.commands.some(({ words }) => /^(\.|source|eval)$/.test(words[0] ?? ''));
  const candidates: Candidate[] = [];
  let where = start;
  for (const command of script.commands) {
    where = { ...where, cwd: path.resolve(where.cwd, folderOf(command) ?? '.') };
    const [name] = command.words;
    if (runsNoProjectCode(command.words) || script.functions.includes(name ?? '')) continue;
    if (name === undefined) {
      candidates.push({ command, language: undefined, likely: true });
      continue;
    }
    const language = choice.recognise({ ...where, argv: [name] });
    // An earlier command may yet install it.
    const isMissing = !loadsFunctions && findExecutable(name, where) === undefined;
    const likely = language !== undefined || isWrapper(name) || path.basename(name) !== name || isMissing;
    candidates.push({ command, language, likely });
  }
  return candidates;
}

/** The last command that runs the project's code, or the first such in the last pipeline that has one. */
export function chooseProgram(candidates: Candidate[], choice: LanguageChoice): SimpleCommand | undefined {
  let best = prefer(candidates, ({ likely }) => likely);
  best = prefer(best, ({ language }) => !language || language.lastResort === true || choice.wants(language));
  best = prefer(best, ({ command }) => !command.substituted);
  const pipeline = best.at(-1)?.command.pipeline;
  best = best.filter(({ command }) => command.pipeline === pipeline);
  // One pipeline may hold a list, as in `(a && b) | tail`.
  const stages = prefer(best, ({ language }) => language !== undefined);
  const isFlat = pipeline?.type === 'Pipeline' && pipeline.commands.every(({ type }) => type === 'Command');
  return (isFlat ? stages[0] : best.at(-1))?.command;
}

/** What the shell may run in the program's place: the program of each other branch of an `if`, a `case` or `||`. */
export function alternativesTo(
  program: SimpleCommand,
  candidates: Candidate[],
  choice: LanguageChoice,
): SimpleCommand[] {
  const elsewhere = candidates.filter(
    ({ command, likely }) =>
      likely &&
      [...command.branches].some(([node, branch]) => (program.branches.get(node) ?? branch) !== branch),
  );
  const next = chooseProgram(elsewhere, choice);
  return next ? [next, ...alternativesTo(next, elsewhere, choice)] : [];
}

function prefer(candidates: Candidate[], test: (candidate: Candidate) => boolean): Candidate[] {
  const passed = candidates.filter(test);
  return passed.length > 0 ? passed : candidates;
}
