// What one kind of launch.json entry means, and the readers that several kinds share.
import type { AttachTarget, PathMapping } from '../protocol/messages.js';
import { shellJoin } from '../support/text.js';
import type { Fields } from './fields.js';

export type Attachment = Omit<AttachTarget, 'kind' | 'pidStart'>;

export interface Run {
  /** The parts of a shell line. Empty ones are left out. */
  command: string[];
  /** Where it runs, if the entry has no `cwd` and the default is not the workspace. */
  cwd?: string;
}

export interface EntryType {
  language: string;
  /** Values of `type`, old and new, in lower case. */
  types: string[];
  /** `folder` is where the entry runs. Some `launch` entries open a core file or a port, and so attach. */
  launch(fields: Fields, folder: string): Run | Attachment;
  attach(fields: Fields): Attachment;
  adapterOptions?(fields: Fields): Record<string, unknown> | undefined;
  /** Fields that ask for what Breakwater does anyway. */
  implied?: string[];
  /** Fields whose one listed value asks for that. */
  impliedValues?: Record<string, unknown>;
  variables?: Record<string, string>;
  /** Read when the entry names no `envFile`, if it exists. */
  defaultEnvFile?: string;
  /** Whether `${NAME}` in an env file is expanded. */
  expandsEnvFile?: boolean;
  /** Variables that would point the program at the editor's debugger. */
  droppedEnv?: RegExp;
}

/** One word of a shell line, or nothing. */
export function word(text: string | undefined): string {
  return text === undefined ? '' : shellJoin([text]);
}

/** A program given by name is left for PATH to find. */
export function executable(fields: Fields, name: string): string {
  return word(/[\\/]/.test(name) ? fields.resolve(name) : name);
}

/** From objects that hold a local and a remote folder under the given names. */
export function mappings(pairs: Fields[], localKey: string, remoteKey: string): PathMapping[] {
  return pairs.flatMap((pair) => {
    const local = pair.file(localKey) ?? pair.workspace;
    const remote = pair.text(remoteKey);
    // The editor's template for Python has this, meaning the program's own folder, which we cannot know.
    if (remote === '.') {
      pair.notes.push(
        `${remoteKey} "." is left out. If the program sees other paths than these, give its absolute folder.`,
      );
    }
    return remote === undefined || remote === '.' ? [] : [{ local, remote }];
  });
}
