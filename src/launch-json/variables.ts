// The `${...}` variables of launch.json.
import { existsSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { variableIn } from '../support/environment.js';
import { isRecord } from '../support/json.js';
import { FILE_VARIABLES } from './file-variables.js';
import { objectOf, readJsonc } from './files.js';
import type { Entry } from './launch-file.js';

const NEEDS_EDITOR =
  /^(?:file[A-Z]\w*|relativeFile\w+|lineNumber|columnNumber|selectedText|execPath|defaultBuildTask)$/;

/** A variable's value, or why it has none. */
export type Lookup = string | { lacking: string };

export class Variables {
  /** Those met so far that have no value, each with the reason. They stay in the text as written. */
  readonly unresolved = new Map<string, string>();
  /** Whether `${file}` or one of its kin was met. */
  usedFile = false;
  readonly #expanding = new Set<string>();

  constructor(
    private readonly entry: Entry,
    private readonly env: Record<string, string | undefined>,
    /** The absolute path that stands for the editor's open file. */
    private readonly file: Lookup,
    /** Values that the entry's type supplies, by whole name: `command:python.interpreterPath`. */
    private readonly known: Record<string, string> = {},
  ) {}

  expand(text: string): string {
    return text.replace(/\$\{([^${}]+)\}/g, (written, name: string) => {
      const found = this.#expanding.has(name)
        ? { lacking: 'it refers to itself' }
        : this.#guardedLookup(name);
      if (typeof found === 'object') this.unresolved.set(written, found.lacking);
      return typeof found === 'string' ? found : written;
    });
  }

  #guardedLookup(name: string): Lookup | undefined {
    this.#expanding.add(name);
    const found = this.#lookup(name);
    this.#expanding.delete(name);
    return found;
  }

  /** Undefined for a name that is no variable of the editor's: it may be the shell's or the program's. */
  #lookup(name: string): Lookup | undefined {
    const { workspace } = this.entry;
    const partOfFile = FILE_VARIABLES.get(name);
    if (partOfFile) {
      this.usedFile = true;
      return typeof this.file === 'string' ? partOfFile(this.file, workspace) : this.file;
    }
    const [, kind, argument = ''] = /^([^:.]*)(?:[:.](.*))?$/.exec(name) ?? [];
    switch (kind) {
      case 'workspaceFolder':
      case 'workspaceRoot':
      case 'cwd':
        return ['', path.basename(workspace)].includes(argument)
          ? workspace
          : { lacking: 'it is another folder of the editor' };
      case 'workspaceFolderBasename':
      case 'workspaceRootFolderName':
        return path.basename(workspace);
      case 'userHome':
        return os.homedir();
      case 'pathSeparator':
      case '/':
        return path.sep;
      case 'env':
        return variableIn(this.env, argument) ?? '';
      case 'input':
        return this.#input(argument);
      case 'config':
        return (
          this.#setting(argument) ?? this.known[name] ?? { lacking: '.vscode/settings.json does not set it' }
        );
      case 'command':
        return this.known[name] ?? { lacking: 'only the editor can run that command' };
      default:
        return NEEDS_EDITOR.test(name) ? { lacking: 'it needs an open editor' } : undefined;
    }
  }

  #input(id: string): Lookup {
    const input = this.entry.inputs.find((candidate) => candidate.id === id);
    return (
      this.#scalar(input?.default) ?? {
        lacking: input ? 'that input has no default' : 'no input has that id',
      }
    );
  }

  #setting(key: string): string | undefined {
    const file = path.join(this.entry.workspace, '.vscode', 'settings.json');
    const settings = existsSync(file) ? objectOf(readJsonc(file).root) : {};
    const nested = key
      .split('.')
      .reduce<unknown>((at, part) => (isRecord(at) ? at[part] : undefined), settings);
    return this.#scalar(settings[key] ?? nested);
  }

  #scalar(value: unknown): string | undefined {
    if (typeof value === 'string') return this.expand(value);
    return typeof value === 'number' || typeof value === 'boolean' ? String(value) : undefined;
  }
}
