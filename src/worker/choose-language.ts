import path from 'node:path';
import { programOf } from '../containment/identity.js';
import type { Invocation, Language } from '../languages/language.js';
import { isDeclared } from '../languages/registry.js';
import { findExecutable } from '../languages/shared/executables.js';
import { whyUnsupported } from '../languages/shared/unsupported-runtimes.js';
import { badInput, unsupported } from '../protocol/errors.js';
import type { AttachTarget, StartRequest } from '../protocol/messages.js';

/** Picks a debug session's language: the one named, else by what is run, else by the breakpoints' files. */
export class LanguageChoice {
  readonly #languages: Language[];
  readonly #named: Language | undefined;
  readonly #byBreakpoints: Language | undefined;

  constructor({ language, breakpoints }: StartRequest, languages: Language[]) {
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
    this.#byBreakpoints = this.#languages.find((each) =>
      extensions.some((ext) => each.extensions.includes(ext)),
    );
  }

  forCommand(invocation: Invocation): Language {
    const recognised = this.#named ?? this.#languages.find((language) => language.recognises(invocation));
    const declared = [recognised, this.#byBreakpoints].some((each) => each && isDeclared(each));
    const refusal = declared ? undefined : whyUnsupported(invocation);
    if (refusal !== undefined) throw unsupported(refusal);
    // Any interpreter is also a native binary, so that guess yields to the breakpoints' files.
    const chosen =
      !this.#named && recognised?.lastResort && this.#byBreakpoints?.lastResort !== true
        ? (this.#byBreakpoints ?? recognised)
        : recognised;
    if (chosen) return chosen;
    const [program] = invocation.argv;
    if (!findExecutable(program, invocation)) {
      throw badInput(
        `"${program}" is not a program on PATH or an executable file in ${invocation.cwd}. Check its name and cwd; for a script, put its interpreter first.`,
      );
    }
    return this.#orByBreakpoints(`which language "${program}" runs`);
  }

  async forTarget({ pid, port, program }: AttachTarget): Promise<Language> {
    const clues = { port, executable: program, ...(pid === undefined ? {} : await programOf(pid)) };
    const chosen = this.#named ?? this.#languages.find((language) => language.recognisesTarget?.(clues));
    if (chosen && (this.#named ?? port === undefined)) return chosen;
    // A port's number is a weaker clue than the breakpoints' files.
    return this.#byBreakpoints ?? chosen ?? this.#orByBreakpoints("the program's language");
  }

  #orByBreakpoints(what: string): Language {
    if (this.#byBreakpoints) return this.#byBreakpoints;
    throw badInput(`Breakwater cannot tell ${what}. Pass language: one of ${this.#names()}.`);
  }

  #names(): string {
    return this.#languages.map(({ name }) => name).join(', ');
  }
}
