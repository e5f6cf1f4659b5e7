import path from 'node:path';
import { programOf } from '../containment/identity.js';
import type { Invocation, Language } from '../languages/language.js';
import { isDeclared } from '../languages/registry.js';
import { findExecutable } from '../languages/shared/executables.js';
import { whyUnsupported } from '../languages/shared/unsupported-runtimes.js';
import { isWrapper } from '../languages/shared/wrapper-names.js';
import { isWindows } from '../platform/name.js';
import { badInput, unsupported } from '../protocol/errors.js';
import type { AttachTarget, StartRequest } from '../protocol/messages.js';
import { languageOfScript, languageOfSources } from './project-language.js';

export function checkPlatform({ name, needsUnix }: Language): void {
  if (needsUnix && isWindows)
    throw unsupported(`Breakwater cannot debug ${name} programs on Windows. Run it inside WSL.`);
}

/** The command is a binary of this language, which says little about the code that it runs. */
function isWeakClue(language: Language, invocation: Invocation): boolean {
  return language.lastResort === true || language.mayBeWrapper?.(invocation) === true;
}

/** Picks a debug session's language: the one named, else by what is run, the breakpoints' files or the project. */
export class LanguageChoice {
  readonly #languages: Language[];
  readonly #named: Language | undefined;
  readonly #ofBreakpoints: Language[];
  readonly #byBreakpoints: Language | undefined;
  readonly #root: string;

  constructor({ language, breakpoints, cwd }: StartRequest, languages: Language[]) {
    this.#root = cwd;
    this.#languages = languages;
    const wanted = language?.toLowerCase();
    this.#named = this.#languages.find(
      ({ name, aliases }) => name === wanted || aliases.includes(wanted ?? ''),
    );
    if (language !== undefined && !this.#named) {
      throw badInput(`There is no language "${language}". Use one of ${this.#names()}, or leave it out.`);
    }
    const extensions = breakpoints.map(({ place }) =>
      'file' in place ? path.extname(place.file ?? '') : '',
    );
    this.#ofBreakpoints = this.#languages.filter((each) =>
      extensions.some((ext) => each.extensions.includes(ext)),
    );
    this.#byBreakpoints = this.#ofBreakpoints[0];
  }

  /** By the command alone. */
  recognise(invocation: Invocation): Language | undefined {
    const wraps = isWrapper(invocation.argv[0]);
    const language = this.#languages.find(
      (each) => !(wraps && isWeakClue(each, invocation)) && each.recognises(invocation),
    );
    if (language && !isWeakClue(language, invocation)) return language;
    return this.#byArguments(invocation) ?? language;
  }

  /** False if `language` or the breakpoints show that the caller is after another. */
  wants(language: Language): boolean {
    if (this.#named) return language === this.#named;
    return this.#ofBreakpoints.length === 0 || this.#ofBreakpoints.includes(language);
  }

  /** The endings of the files that only another language's debugger would see. */
  extensionsBeyond({ extensions }: Language): string[] {
    // A declared debugger need not say which files are its own.
    if (extensions.length === 0) return [];
    return this.#languages.flatMap((each) => each.extensions).filter((each) => !extensions.includes(each));
  }

  /** For a command beside the program, which is debugged only for the sake of the breakpoints. */
  forOtherCommand(invocation: Invocation): Language | undefined {
    const language = this.recognise(invocation) ?? this.#byScript(invocation);
    return language && this.wants(language) ? language : undefined;
  }

  /** `note` hears of a choice that was a guess. */
  forCommand(invocation: Invocation, note: (text: string) => void): Language {
    const recognised = this.#named ?? this.recognise(invocation);
    const declared = [recognised, this.#byBreakpoints].some((each) => each && isDeclared(each));
    const refusal = declared ? undefined : whyUnsupported(invocation);
    if (refusal !== undefined) throw unsupported(refusal);
    const chosen =
      recognised && this.#yieldsToBreakpoints(recognised, invocation) ? this.#byBreakpoints : recognised;
    if (chosen) return chosen;
    const [program] = invocation.argv;
    if (!findExecutable(program, invocation)) {
      throw badInput(
        `"${program}" is not a program on PATH or an executable file in ${invocation.cwd}. Check its name and cwd; for a script, put its interpreter first.`,
      );
    }
    if (this.#byBreakpoints) return this.#byBreakpoints;
    const guess =
      this.#byScript(invocation) ??
      languageOfSources(invocation.cwd, this.#languages) ??
      languageOfSources(this.#root, this.#languages);
    if (!guess) return this.#orByBreakpoints(`which language "${program}" runs`);
    note(`Going by the project's files, "${program}" runs ${guess.name} code. For another, pass language.`);
    return guess;
  }

  async forTarget({ pid, port, program }: AttachTarget): Promise<Language> {
    const clues = { port, executable: program, ...(pid === undefined ? {} : await programOf(pid)) };
    const chosen = this.#named ?? this.#languages.find((language) => language.recognisesTarget?.(clues));
    if (chosen && (this.#named ?? port === undefined)) return chosen;
    // A port's number is a weaker clue than the breakpoints' files.
    return this.#byBreakpoints ?? chosen ?? this.#orByBreakpoints("the program's language");
  }

  /** Any interpreter is also a native binary, and a Go binary may only start the program. */
  #yieldsToBreakpoints(recognised: Language, invocation: Invocation): boolean {
    if (this.#named || !this.#byBreakpoints || this.#byBreakpoints.lastResort) return false;
    return recognised.lastResort === true || (isWeakClue(recognised, invocation) && !this.wants(recognised));
  }

  /** A system's tool that runs the command in its arguments: `xvfb-run pytest`, `find -exec node`. */
  #byArguments({ argv: [program, ...args], cwd, env }: Invocation): Language | undefined {
    if (path.basename(program) !== program || isWrapper(program)) return undefined;
    const commands = args.filter((word) => /^\w[\w.-]*$/.test(word) && findExecutable(word, { cwd, env }));
    return this.#languages.find(
      (each) =>
        !each.lastResort &&
        this.wants(each) &&
        commands.some((word) => each.recognises({ argv: [word], cwd, env })),
    );
  }

  #byScript(invocation: Invocation): Language | undefined {
    return languageOfScript(invocation, (inner) => this.recognise(inner));
  }

  #orByBreakpoints(what: string): Language {
    if (this.#byBreakpoints) return this.#byBreakpoints;
    throw badInput(`Breakwater cannot tell ${what}. Pass language: one of ${this.#names()}.`);
  }

  #names(): string {
    return this.#languages.map(({ name }) => name).join(', ');
  }
}
