import { existsSync } from 'node:fs';
import path from 'node:path';
import { executable, word, type EntryType } from '../../launch-json/entry-type.js';
import type { Fields } from '../../launch-json/fields.js';

/** Where Maven, Gradle and the editors put a project's classes. */
const BUILD_FOLDERS = ['target/classes', 'build/classes/java/main', 'build/resources/main', 'bin', 'out'];

/** The editor asks its language server for `$Auto`, which is also the default. We can only look. */
function classPath(fields: Fields): string[] {
  const given = fields.list('classPaths');
  const explicit = given.filter((item) => !/^[$!]/.test(item)).map((item) => fields.resolve(item));
  if (given.length > 0 && !given.some((item) => item.startsWith('$'))) return explicit;
  const built = BUILD_FOLDERS.map((folder) => fields.resolve(folder)).filter(existsSync);
  fields.notes.push(
    "The class path holds the project's compiled classes, but not its dependencies: list those in classPaths.",
  );
  return [...(built.length > 0 ? built : [fields.workspace]), ...explicit];
}

function whatRuns(fields: Fields, folder: string): string[] {
  const main = fields.required('mainClass');
  if (main.endsWith('.java')) return [fields.pathWord(main, folder)];
  const modules = fields.list('modulePaths').filter((item) => !item.startsWith('$'));
  if (modules.length > 0 && main.includes('/')) {
    return ['-p', word(modules.map((item) => fields.resolve(item)).join(path.delimiter)), '-m', word(main)];
  }
  return ['-cp', word(classPath(fields).join(path.delimiter)), word(main.replace(/^.*\//, ''))];
}

export const entryType: EntryType = {
  language: 'java',
  types: ['java'],
  implied: ['projectName'],

  adapterOptions(fields) {
    const sourcePaths = fields.list('sourcePaths').map((folder) => fields.resolve(folder));
    return sourcePaths.length > 0 ? { sourcePaths } : undefined;
  },

  launch(fields, folder) {
    const java = executable(fields, fields.text('javaExec') ?? 'java');
    return { command: [java, fields.words('vmArgs'), ...whatRuns(fields, folder), fields.words('args')] };
  },

  attach(fields) {
    return { pid: fields.number('processId'), port: fields.number('port'), host: fields.text('hostName') };
  },
};
